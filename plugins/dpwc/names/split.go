package names

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sensegraph/sensegraph/ontology"
)

const (
	// maxText and maxTokens bound the work on a name or description; what a stream measures is said early.
	maxText   = 300
	maxTokens = 24
	maxToken  = 40
	// maxJoin tokens can make one spelling, as "PM", "2", "5" do.
	maxJoin = 5
)

// A piece is a part of a name with all that it may mean.
type piece struct {
	text   string
	senses []sense
}

// cutUnit takes a unit in brackets out of a name, as in "Temp (°C)".
func cutUnit(text string) (rest, unit string) {
	start, end := strings.LastIndexAny(text, "(["), strings.LastIndexAny(text, ")]")
	if start > 0 && start < end {
		inner := text[start+1 : end]
		if _, ok := ontology.LookupUnit(inner); ok && strings.Trim(inner, "0123456789. ") != "" && !unicode.IsDigit(rune(inner[0])) {
			return text[:start] + text[end+1:], inner
		}
	}
	return text, ""
}

// tokens splits text at separators, at changes of case and around numbers, and folds case and accents.
func tokens(text string) []string {
	text = respell().Replace(text[:min(len(text), maxText)] + " ")
	runes := slices.DeleteFunc([]rune(norm.NFKD.String(text)), func(r rune) bool { return unicode.Is(unicode.Mn, r) })
	var out []string
	start := 0
	for i := 0; i <= len(runes) && len(out) < maxTokens; i++ {
		separator := i == len(runes) || !unicode.IsLetter(runes[i]) && !unicode.IsDigit(runes[i])
		if i > start && (separator || startsToken(runes, i)) {
			out = append(out, strings.ToLower(string(runes[start:i])))
			start = i
		}
		if separator {
			start = i + 1
		}
	}
	return out
}

var respell = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("°", " deg ", "º", " deg ", "%", " pct ", "µ", "u", "μ", "u", "ß", "ss", "ø", "o", "pH_", " ph ", "pH ", " ph ")
})

func startsToken(runes []rune, i int) bool {
	before, r := runes[i-1], runes[i]
	if unicode.IsDigit(before) != unicode.IsDigit(r) {
		return true
	}
	return unicode.IsUpper(r) && (unicode.IsLower(before) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
}

// pieces reads text from left to right, each time taking the longest run of tokens that is a known spelling.
func (lex lexicon) pieces(text string) []piece {
	var out []piece
	toks := tokens(text)
	// A numbered letter, such as V2, is a column's place rather than its meaning. T2 and P1 are the exceptions.
	if len(toks) == 2 && len(toks[0]) == 1 && isNumber(toks[1]) && toks[0] != "t" && lex[toks[0]+toks[1]] == nil {
		return nil
	}
	for i := 0; i < len(toks); {
		n := min(maxJoin, len(toks)-i)
		for n > 1 && lex[strings.Join(toks[i:i+n], "")] == nil {
			n--
		}
		token := strings.Join(toks[i:i+n], "")
		switch {
		case n == 1 && i > 0 && isNumber(toks[i-1]) && slices.Contains(measures, token):
			// A sensor's height or interval, as in "2m" and "10min", is no unit of its values.
		case n == 1 && i > 0 && i == len(toks)-1 && lastLetter[token] != nil && len(toks[i-1]) > 1:
			out = append(out, piece{token, lastLetter[token]})
		case lex[token] != nil:
			out = append(out, piece{token, lex[token]})
		case !isNumber(token):
			out = append(out, lex.guess(token)...)
		}
		i += n
	}
	return out
}

var measures = []string{"m", "cm", "mm", "ft", "in", "h", "min", "s", "d", "z"}

// lastLetter gives the senses of a letter that ends a name, where it is often a unit.
var lastLetter = map[string][]sense{
	"c": {{unit: "degC", chance: .7}},
	"f": {{unit: "degF", chance: .5}},
	"k": {{unit: "K", chance: .6}},
	"m": {{unit: "m", chance: .7}},
	"v": {{unit: "V", chance: .4}, {words: []string{"northward"}, chance: .4}},
}

func isNumber(token string) bool { return unicode.IsDigit(rune(token[0])) }

// guess reads a token that the lexicon lacks as a plural, a compound, or a cut or misspelt word.
func (lex lexicon) guess(token string) []piece {
	unknown := []piece{{text: token}}
	if len(token) < 3 || len(token) > maxToken {
		return unknown
	}
	if singular := strings.TrimSuffix(token, "s"); len(singular) > 3 && lex[singular] != nil {
		return []piece{{token, lex[singular]}}
	}
	if parts := lex.compound(token, 0); parts != nil {
		return parts
	}
	if senses := lex.nearest(token); senses != nil {
		return []piece{{token, scaled(senses, .6)}}
	}
	if parts := lex.compound(token, len(token)-5); parts != nil {
		return parts
	}
	return unknown
}

// compound splits a token into the fewest and longest spellings, passing over at most skip letters.
func (lex lexicon) compound(token string, skip int) []piece {
	type step struct {
		cost        float64
		from        int
		short, gaps int
	}
	const unreached = 1e9
	best := make([]step, len(token)+1)
	for end := 1; end <= len(token); end++ {
		best[end].cost = unreached
		for from := range end {
			next, size := best[from], end-from
			next.from = from
			switch known := lex[token[from:end]] != nil; {
			case known && size >= 5, known && skip <= 0 && size >= 3:
				next.cost += 1 + 1/float64(size)
			case known && skip <= 0:
				next.cost += 2 + 1/float64(size)
				next.short++
			case size == 1 && from > 3 && strings.Contains("cfsn", token[from:end]):
				next.cost += 3 // a unit's letter, or the joint of a German compound
			default:
				next.cost += 3 + float64(size)
				next.gaps += size
			}
			// Nearly anything can be spelled from several short codes.
			if next.cost < best[end].cost && next.short <= 1 && next.gaps <= max(skip, 0) {
				best[end] = next
			}
		}
	}
	if best[len(token)].cost >= unreached {
		return nil
	}
	var parts []piece
	for end := len(token); end > 0; end = best[end].from {
		text := token[best[end].from:end]
		senses := lex[text]
		if len(token) <= 4 || len(text) <= 2 || skip > 0 {
			senses = scaled(senses, .7)
		}
		parts = append(parts, piece{text, senses})
	}
	slices.Reverse(parts)
	return parts
}

// nearest gives the senses of the shortest spelling that the token begins, or is one slip away from.
func (lex lexicon) nearest(token string) []sense {
	if len(token) < 5 {
		return nil
	}
	found := ""
	for spelling := range lex {
		if len(spelling) > 6 && spelling[0] == token[0] && (strings.HasPrefix(spelling, token) || oneSlip(spelling, token)) &&
			(found == "" || len(spelling) < len(found) || len(spelling) == len(found) && spelling < found) {
			found = spelling
		}
	}
	return lex[found]
}

// oneSlip reports whether a and b differ by one letter changed, added or dropped, or two swapped.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

func scaled(senses []sense, by float64) []sense {
	senses = slices.Clone(senses)
	for i := range senses {
		senses[i].chance *= by
	}
	return senses
}
