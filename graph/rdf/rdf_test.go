package rdf

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func xsd(lexical, datatype string) Term { return Literal(lexical, XSD+datatype) }

func TestTermsSortByValue(t *testing.T) {
	sorted := []Term{
		"", Blank("b"), IRI("urn:a"), IRI("urn:a:b"), xsd("-INF", "double"), xsd("-3", "byte"), xsd(".5", "decimal"), xsd("2", "integer"),
		xsd("1e1", "float"), xsd("9007199254740992", "integer"), xsd("9007199254740993", "long"), False, True,
		xsd("2024-01-01T01:00:00+02:00", "dateTime"), xsd("2023-12-31T24:00:00Z", "dateTime"), xsd("2024-01-01T00:00:00.5Z", "dateTime"),
		Text("a"), LangText("a", "en"), Text("a\n"), Text("b"),
	}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := Compare(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("Compare(%s, %s) = %d", a, b, got)
			}
		}
	}
}

func TestCompareValues(t *testing.T) {
	for _, c := range []struct {
		a, b  Term
		order int
		ok    bool
	}{
		{xsd("01", "integer"), xsd("1.0", "decimal"), 0, true},
		{xsd("0.10", "decimal"), Double(0.1), 0, true},
		{xsd("0.1", "decimal"), xsd("0.1", "float"), 0, true},
		{xsd("0.1", "decimal"), xsd("0.10000000000000000001", "decimal"), -1, true},
		{Integer(1), Double(0.5), 1, true},
		{Integer(1), Text("1"), 0, false},
		{Integer(1), Double(math.NaN()), 0, false},
		{xsd("2024-01-01T00:00:00", "dateTime"), xsd("2024-01-01T05:00:00Z", "dateTime"), 0, false},
		{xsd("2024-01-01T00:00:00", "dateTime"), xsd("2024-01-02T05:00:00Z", "dateTime"), -1, true},
	} {
		if order, ok := CompareValues(c.a, c.b); ok != c.ok || ok && order != c.order {
			t.Errorf("CompareValues(%s, %s) = %d, %t", c.a, c.b, order, ok)
		}
	}
}

func TestIllFormedLiteralsHaveNoValue(t *testing.T) {
	for _, term := range []Term{
		xsd("1.5", "integer"), xsd("300", "byte"), xsd("1e3", "decimal"), xsd("0x10", "double"), xsd("inf", "double"), xsd("", "double"),
		xsd("yes", "boolean"), xsd("2023-02-29", "date"), xsd("2000-00-00T00:00:00", "dateTime"), xsd("2024-01-01T24:00:01Z", "dateTime"),
	} {
		if class := term.Parse().Class; class != ClassInvalid {
			t.Errorf("%s has class %d", term, class)
		}
	}
}

func TestConstructorsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, n, s := rapid.Float64().Draw(t, "f"), rapid.Int64().Draw(t, "n"), rapid.String().Draw(t, "s")
		when := time.Unix(0, n).In(time.FixedZone("", 60*rapid.IntRange(-840, 840).Draw(t, "zone")))
		gotF, _ := Double(f).Float()
		gotN, _ := Integer(n).Int()
		gotWhen, _ := DateTime(when).Time()
		if gotF != f || gotN != n || DateTime(gotWhen) != DateTime(when) || Text(s).Value() != s || !LangText(s, "en-GB").Valid() {
			t.Fatal(gotF, gotN, gotWhen, Text(s))
		}
	})
}

func TestMisspelledTermsAreInvalid(t *testing.T) {
	terms := []Term{"", "x", "<>", "<a>", "<urn:a b>", "<urn:a", "_:", "_:a.", `"`, `"a`, `"a"b"`, `"a"@`, `"a"^^`, `"a"^^<`, `"\t"`, "\"\n\"", `"a"^^<` + XSDString + ">"}
	if i := slices.IndexFunc(terms, Term.Valid); i >= 0 {
		t.Errorf("%q is valid", terms[i])
	}
}

func TestResolve(t *testing.T) {
	for ref, want := range map[string]string{
		"": "http://h/a/b?q", "#f": "http://h/a/b?q#f", "?r": "http://h/a/b?r", "é": "http://h/a/é", "../../c/.": "http://h/c/", "//g/./x": "http://g/x", "urn:x": "urn:x",
	} {
		if got := Resolve("http://h/a/b?q#old", ref); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", ref, got, want)
		}
	}
}

func TestPrefixes(t *testing.T) {
	p := Prefixes{"a": "urn:x:", "b": "urn:x:long-"}
	for iri, want := range map[string]string{"urn:x:1": "a:1", "urn:x:long-y": "b:y", "urn:x:y/z": "urn:x:y/z", "urn:x:y.": "urn:x:y."} {
		short, _ := p.Shorten(iri)
		if long, _ := p.Expand(short); short != want || long != iri {
			t.Errorf("%s shortens to %s and expands to %s", iri, short, long)
		}
	}
}
