package input

import (
	"bytes"
	"encoding/csv"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

// takeColumns reads JSON that has an array for each column, as in {"hourly": {"time": [...], "rain": [...]}},
// and reports whether there was any. Each such member is read as the table that it stands for.
func (o *objectReader) takeColumns(object []byte) (found bool) {
	if !bytes.ContainsRune(object, '[') {
		return false
	}
	outer := gjson.ParseBytes(object)
	outer.ForEach(func(name, block gjson.Result) bool {
		if !block.IsObject() || len(block.Get("time").Array()) == 0 || !block.Get("time").IsArray() {
			return true
		}
		prefix := ""
		if found {
			prefix = name.Str + ": "
		}
		found, o.timed, o.active = true, true, nil
		text, err := tableOf(outer, block, outer.Get(gjson.Escape(name.Str+"_units")))
		if err == nil {
			lines := rows.NewReader(text)
			defer lines.Close()
			err = o.c.readTable(lines, prefix)
		}
		if err != nil {
			o.c.fail(fmt.Errorf("the arrays under %q: %w", name.Str, err))
		}
		return err == nil
	})
	return found
}

// tableOf writes a block's arrays as CSV, under a preamble of what the outer object says of the place and zone.
func tableOf(outer, block, units gjson.Result) (*bytes.Buffer, error) {
	text := new(bytes.Buffer)
	for _, key := range []string{"latitude", "longitude", "elevation", "utc_offset_seconds", "timezone"} {
		if value := outer.Get(key); value.Exists() {
			fmt.Fprintf(text, "# %s: %.64q\n", key, value.String())
		}
	}
	table := make([][]string, 1+len(block.Get("time").Array()))
	var err error
	block.ForEach(func(name, column gjson.Result) bool {
		if !column.IsArray() {
			return true
		}
		cells := column.Array()
		if len(cells) != len(table)-1 {
			err = fmt.Errorf("%q has %d values for %d times", name.Str, len(cells), len(table)-1)
			return false
		}
		heading := name.Str
		if unit := units.Get(gjson.Escape(name.Str)).Str; unit != "" && heading != "time" {
			heading += " (" + unit + ")"
		}
		table[0] = append(table[0], heading)
		for i, cell := range cells {
			table[i+1] = append(table[i+1], cell.String())
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return text, csv.NewWriter(text).WriteAll(table)
}
