package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestSPARQLOutput(t *testing.T) {
	data := t.TempDir()
	run(t, "import", "--data", data, tempFile(t, "a.ttl", `<urn:a> a <http://www.w3.org/ns/sosa/Sensor> ; <urn:name> "toit"@fr .`))
	for _, c := range []struct{ flag, query, want string }{
		{"--json=false", `SELECT ?type ?name { ?s a ?type ; <urn:name> ?name }`, "type         name\nsosa:Sensor  toit\n"},
		{"--json", `SELECT ?name { ?s <urn:name> ?name }`, `{"name":{"type":"literal","value":"toit","xml:lang":"fr"}}` + "\n"},
		{"--json=false", `ASK { ?s a sosa:Platform }`, "false\n"},
		{"--json=false", `CONSTRUCT WHERE { ?s a ?type }`, "\n<urn:a> a sosa:Sensor .\n"},
	} {
		if got := run(t, "query", "--data", data, "--lang", "sparql", c.flag, c.query); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s gave %q", c.query, got)
		}
	}
	refused(t, "line 1, column 15", "query", "--data", data, "--lang", "sparql", "SELECT * { ?s }")
}

func TestTheDocumentedQuestionsAgree(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(shareddata.Root(t), "docs", "questions.md"))
	servertest.Must(t, err)
	s := servertest.Start(t)
	s.LoadDemo()
	t.Setenv("SENSEGRAPH_TOKEN", servertest.Token)
	questions := strings.Split(string(page), "\n## ")[1:]
	if len(questions) != 4 {
		t.Fatalf("the page has %d questions", len(questions))
	}
	for i, question := range questions {
		var answers []string
		for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(question, -1) {
			lang := strings.Replace(block[1], "js", "gizmo", 1)
			var facts []string
			for _, row := range runJSON[json.RawMessage](t, "query", "--server", s.URL, "--lang", lang, block[2]) {
				var value any
				servertest.Must(t, json.Unmarshal(row, &value))
				facts = appendFacts(facts, "", value)
			}
			slices.Sort(facts)
			answers = append(answers, strings.Join(facts, " "))
		}
		known := []string{"sensor=EWR/c3", "stream=JFK/c3", "stream=LGA/c3", "readings="}[i]
		if len(answers) != 3 || answers[0] != answers[1] || answers[0] != answers[2] || !strings.Contains(answers[0], known) {
			t.Errorf("%.50q: want three equal answers with %s, got\n%s", question, known, strings.Join(answers, "\n"))
		}
	}
}

// appendFacts flattens an answer in any of the languages to name=value, leaving out Gizmo's id.
func appendFacts(facts []string, name string, value any) []string {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			facts = appendFacts(facts, name, item)
		}
		return facts
	case map[string]any:
		if value["type"] == "literal" {
			return appendFacts(facts, name, value["value"])
		}
		for name, member := range value {
			if name != "id" {
				facts = appendFacts(facts, name, member)
			}
		}
		return facts
	}
	text := fmt.Sprint(value)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		text = fmt.Sprintf("%.3f", number)
	}
	return append(facts, name+"="+text)
}
