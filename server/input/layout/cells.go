package layout

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
)

// findFlagged recognises cells such as "+0108,1", a whole number and its quality flag. They look like decimal commas,
// but nobody pads those with a sign and zeros, so one such cell tells for the whole table.
func (t *Table) findFlagged(g grid) {
	flagged := func(cell []byte) bool {
		value, flag, found := bytes.Cut(cell, []byte{','})
		_, isWhole := whole(value)
		return found && isWhole && len(value) >= 4 && len(flag) == 1
	}
	padded := func(cell []byte) bool { return flagged(cell) && (cell[0] == '+' || cell[0] == '-') && cell[1] == '0' }
	if t.Separator != ',' && t.Separator != 0 || !slices.ContainsFunc(g, func(cells [][]byte) bool { return slices.ContainsFunc(cells, padded) }) {
		return
	}
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Role == Value && g.share(i, flagged) == 1 {
			c.Flagged, c.Mark, c.Unit = true, number.Point, cmp.Or(c.Unit, isdUnit(c.key))
		}
	}
}

// isdUnit is the unit that NOAA's Integrated Surface Database, which writes such cells, fixes for a field.
func isdUnit(key string) string {
	switch key {
	case "tmp", "dew":
		return "0.1 °C"
	case "slp":
		return "0.1 hPa"
	}
	return ""
}

// Convert reads a cell that has its own unit, such as "1.02 kW", in another. Dashboards pick a prefix for each cell.
func Convert(cell []byte, unit string, mark number.Mark) (float64, bool) {
	digits, own := number.CutUnit(cell)
	value, ok := number.Parse(digits, mark)
	if !ok || len(own) == 0 {
		return 0, false
	}
	convert, err := ontology.Converter(rows.Text(own), unit)
	if err != nil {
		return 0, false
	}
	return number.Plain(strconv.AppendFloat(nil, convert(value), 'g', 14, 64), '.')
}

// findUnitColumns serves a wide table in which a column headed "unit" follows each column of readings.
func (t *Table) findUnitColumns(g grid) {
	var readings *Column
	for i := range t.Columns {
		switch c := &t.Columns[i]; {
		case c.Role != Value:
		case g.any(i, isNumber):
			readings = c
		case unitNames.has(c.key) && readings != nil && g.constant(i) && t.Separator != 0:
			readings.Unit, readings = cmp.Or(readings.Unit, cleanUnit(rows.Text(g[0][i]))), nil
		}
	}
}
