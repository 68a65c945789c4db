package markov

import (
	"bytes"
	"context"
	"encoding/csv"
	"os"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/input"
)

// labelled is a real series whose property is known.
type labelled struct {
	sdk.Series
	file, property, network string
}

func readColumns(t testing.TB, elem ...string) map[string]sdk.Series {
	t.Helper()
	data, err := os.ReadFile(shareddata.Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	summary, all, err := input.Load(context.Background(), bytes.NewReader(data), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string]sdk.Series{}
	for i, s := range all {
		columns[summary.Columns[i].Name] = sdk.Series(s)
	}
	return columns
}

var labelledCache []labelled

func labelledStreams(t testing.TB) []labelled {
	t.Helper()
	data, err := os.ReadFile(shareddata.Path(t, "streams", "labels.csv"))
	if err != nil {
		t.Fatal(err)
	}
	if labelledCache != nil {
		return labelledCache
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]map[string]sdk.Series{}
	for _, row := range rows[1:] {
		if files[row[0]] == nil {
			files[row[0]] = readColumns(t, "streams", row[0])
		}
		labelledCache = append(labelledCache, labelled{files[row[0]][row[1]], row[0], row[2], row[6]})
	}
	return labelledCache
}
