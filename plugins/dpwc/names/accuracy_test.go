package names

import (
	"encoding/csv"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

func readRows(t *testing.T, path ...string) [][]string {
	file, err := os.Open(shareddata.Path(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// tally counts how often the right property comes first, and among the first five.
type tally struct{ rows, first, five, confidence float64 }

func (c *tally) add(got []Proposal, want string) {
	c.rows++
	rank := slices.IndexFunc(got, func(p Proposal) bool { return p.Property == want })
	if rank == 0 {
		c.first++
	}
	if rank >= 0 && rank < 5 {
		c.five++
	}
	if len(got) > 0 {
		c.confidence += got[0].Confidence
	}
}

// unseen are the publishers whose rows were never read while the lexicon was written. Keep it so.
const unseen = "arm cioos-pacific-erddap erddap-insitu-netcdf fluxnet inta-es ioos-cdl jaws-original-names ozflux-loggers pachube-tags riddc-erddap"

func TestPublishersNames(t *testing.T) {
	tallies := map[string]*tally{"all": {}, "unseen": {}, "seen": {}}
	for _, row := range readRows(t, "names.csv") {
		source, got, group := row[0], Propose(row[1], row[2], ""), "seen"
		if slices.Contains(strings.Fields(unseen), source) {
			group = "unseen"
		}
		tallies["all"].add(got, row[3])
		tallies[group].add(got, row[3])
	}
	for _, group := range slices.Sorted(maps.Keys(tallies)) {
		c := tallies[group]
		t.Logf("%-6s %4.0f names: top-1 %.3f, top-5 %.3f, mean confidence %.3f", group, c.rows, c.first/c.rows, c.five/c.rows, c.confidence/c.rows)
	}
	if c := tallies["unseen"]; c.first/c.rows < .6 || c.five/c.rows < .8 {
		t.Error("want top-1 0.60 and top-5 0.80 on unseen publishers")
	}
}

func TestNetworksNames(t *testing.T) {
	var c tally
	for _, row := range readRows(t, "streams", "labels.csv") {
		got := Propose(row[5], "", "")
		c.add(got, row[2])
	}
	t.Logf("%.0f streams, name alone: top-1 %.3f, top-5 %.3f, mean confidence %.3f", c.rows, c.first/c.rows, c.five/c.rows, c.confidence/c.rows)
	if c.first/c.rows < .75 {
		t.Error("want top-1 0.75")
	}
}
