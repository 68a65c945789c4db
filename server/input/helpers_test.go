package input_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/input"
)

// example is a small file and what must come of it.
type example struct {
	name, text string
	opt        input.Options
	// want has a line for each stream: "station/name [unit]: time=value ...". Times are UTC, cut to what is not zero,
	// and give their date only when it changes.
	want string
	// says lists texts that the assumptions, problems or stations must hold; with no want, the error must.
	says    []string
	refused int64
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			summary, series, err := input.Load(t.Context(), strings.NewReader(e.text), e.opt)
			said := fmt.Sprint(err)
			switch {
			case err != nil && e.want != "":
				t.Fatal(err)
			case err == nil:
				if got, want := render(summary, series), unindent(e.want); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
				if said = told(summary); summary.Refused != e.refused {
					t.Errorf("refused %d, want %d: %s", summary.Refused, e.refused, said)
				}
			}
			for _, text := range e.says {
				if !strings.Contains(said, text) {
					t.Errorf("%q is not in\n%s", text, said)
				}
			}
		})
	}
}

func render(summary *input.Summary, series []input.Series) string {
	var lines []string
	for i, column := range summary.Columns {
		line, day := column.Name, ""
		if id := summary.Stations[column.Station].ID; id != "" {
			line = id + "/" + line
		}
		if column.Unit != "" {
			line += " [" + column.Unit + "]"
		}
		line += ":"
		for j, nanos := range series[i].Times {
			at := time.Unix(0, nanos).UTC()
			if line += " "; day != at.Format(time.DateOnly) {
				day = at.Format(time.DateOnly)
				line += day + "T"
			}
			line += fmt.Sprintf("%s=%v", strings.TrimSuffix(at.Format("15:04:05.999999999"), ":00"), series[i].Values[j])
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func told(summary *input.Summary) string {
	lines := slices.Clone(summary.Assumptions)
	for _, p := range summary.Problems {
		lines = append(lines, fmt.Sprintf("line %d: %s", p.Line, p.Message))
	}
	for _, s := range summary.Stations {
		line := "station " + s.Name
		for _, coordinate := range []*float64{s.Latitude, s.Longitude, s.Elevation} {
			if coordinate != nil {
				line += fmt.Sprint(" ", *coordinate)
			}
		}
		lines = append(lines, line+".")
	}
	for _, c := range summary.Columns {
		lines = append(lines, c.Name+" is "+c.Description)
	}
	return strings.Join(lines, "\n")
}

func unindent(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n\t\t\t", "\n")
}

func says(texts ...string) []string { return texts }
