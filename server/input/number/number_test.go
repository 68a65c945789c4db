package number

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	bad := math.NaN()
	for _, c := range []struct {
		text string
		mark Mark
		want float64
	}{
		{"1,234", Point, 1234}, {"1,234", Comma, 1.234}, {"1,234", Either, 1.234}, {"1.234", Comma, 1234}, {"0.234", Comma, 0.234},
		{"12,5", Point, 12.5}, {"1,234.5", Comma, 1234.5}, {"1.234.567", Point, 1234567}, {"1\u00a0234,5", Comma, 1234.5}, {"1'234.5", Point, 1234.5},
		{"−1.5", Point, -1.5}, {"1.5-", Point, -1.5}, {"(1.5)", Point, -1.5}, {"２１．５", Point, 21.5}, {"+2", Point, 2}, {"1,5E+02", Comma, 150},
		{"", Point, bad}, {"-", Point, bad}, {".", Point, bad}, {"-.", Point, bad}, {"1e999", Point, bad}, {"inf", Point, bad}, {"0x10", Point, bad},
		{"1_000", Point, bad}, {"1.2.3", Point, bad}, {"12 34", Point, bad}, {"1,23,456", Point, bad}, {"2024-03", Point, bad}, {"14.03.2024", Point, bad},
	} {
		if got, ok := Parse([]byte(c.text), c.mark); ok == math.IsNaN(c.want) || ok && got != c.want {
			t.Errorf("Parse(%q, %q) = %v, %v; want %v", c.text, c.mark, got, ok, c.want)
		}
	}
}

func TestPlainRoundsAsTheStandardLibraryDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{0,9})?`).Draw(t, "text")
		cell := []byte(text + rapid.SampledFrom([]string{"", ",1.5,22222222", "5555555555", ".5         "}).Draw(t, "rest"))[:len(text)]
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := Plain(cell, '.'); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("got %v, %v; want %v", got, ok, want)
		}
	})
}

func FuzzPlain(f *testing.F) {
	f.Add("-12.5e3")
	f.Fuzz(func(t *testing.T, text string) {
		Parse([]byte(text), Comma)
		want, err := strconv.ParseFloat(text, 64)
		if got, ok := Plain([]byte(text + ",12345678")[:len(text)], '.'); ok && (err != nil || got != want) {
			t.Errorf("got %v; want %v, %v", got, want, err)
		}
	})
}
