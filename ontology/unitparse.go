package ontology

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// No real unit is longer or has a higher power. The limits keep a [Dimension] from overflowing.
const (
	maxUnitLength = 64
	maxPower      = 9
)

// factor is a one-word unit raised to a power.
type factor struct {
	atom  UnitInfo
	power int
}

// product is a number times factors.
type product struct {
	number  float64
	factors []factor
}

var typography = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("µ", "u", "μ", "u", "º", "°", "˚", "°", "¹", "1", "²", "2", "³", "3", "⁻", "-", "−", "-",
		"**", "", "^", "", "·", " ", "⋅", " ", " per ", "/")
})

// parseUnit reads the UDUNITS grammar: factors with integer powers, multiplied by a space, "." or "*",
// divided by "/", and grouped by brackets.
func parseUnit(spelling string) (UnitInfo, bool) {
	if len(spelling) > maxUnitLength {
		return UnitInfo{}, false
	}
	p, rest, ok := parseProduct(idiom(typography().Replace(strings.TrimSpace(spelling))))
	if !ok || rest != "" {
		return UnitInfo{}, false
	}
	unit := UnitInfo{Scale: p.number}
	var words []string
	if p.number != 1 || len(p.factors) == 0 {
		words = append(words, strconv.FormatFloat(p.number, 'g', -1, 64))
	}
	for _, f := range p.factors {
		unit.Scale *= math.Pow(f.atom.Scale, float64(f.power))
		for i, power := range f.atom.Dimension {
			sum := int(unit.Dimension[i]) + int(power)*f.power
			ok = ok && max(sum, -sum, f.power, -f.power) <= maxPower
			unit.Dimension[i] = int8(sum)
		}
		word := f.atom.Symbol
		if f.power != 1 {
			word += strconv.Itoa(f.power)
		} else if len(p.factors) == 1 {
			unit.Offset = f.atom.Offset // In a compound such as degC h-1, degrees are a difference.
		}
		words = append(words, word)
	}
	if !ok || !(unit.Scale > 0) || math.IsInf(unit.Scale, 0) {
		return UnitInfo{}, false
	}
	unit.Symbol = strings.Join(words, " ")
	return unit, true
}

// parseProduct reads up to the end of s or a closing bracket.
// All that follows a "/" divides, because people who write "umol/m2 s" mean that.
func parseProduct(s string) (p product, rest string, ok bool) {
	p.number = 1
	for sign := 1; ; {
		if s = strings.TrimLeft(s, " *"); s == "" || s[0] == ')' {
			return p, s, ok
		}
		if ok && (s[0] == '/' || s[0] == '.') {
			if s[0] == '/' {
				sign = -1
			}
			s, ok = s[1:], false
			continue
		}
		var term product
		if term, s, ok = parseTerm(s); !ok {
			return p, s, false
		}
		power := 1
		if digits := prefix(s, func(r rune) bool { return r == '-' || unicode.IsDigit(r) }); digits != "" {
			var err error
			if power, err = strconv.Atoi(digits); err != nil || power == 0 || max(power, -power) > maxPower {
				return p, s, false
			}
			s = s[len(digits):]
		}
		p.number *= math.Pow(term.number, float64(sign*power))
		for _, f := range term.factors {
			p.factors = append(p.factors, factor{f.atom, f.power * sign * power})
		}
	}
}

// parseTerm reads a group, a number or a word.
func parseTerm(s string) (p product, rest string, ok bool) {
	if s[0] == '(' {
		p, rest, ok = parseProduct(s[1:])
		rest, closed := strings.CutPrefix(rest, ")")
		return p, rest, ok && closed
	}
	if digits := prefix(s, func(r rune) bool { return strings.ContainsRune("0123456789.eE-", r) }); digits != "" {
		if number, err := strconv.ParseFloat(digits, 64); err == nil {
			return product{number: number}, s[len(digits):], true
		}
	}
	word := prefix(s, func(r rune) bool { return !strings.ContainsRune("0123456789 .*/()-", r) })
	atom, ok := lookupAtom(word)
	return product{1, []factor{{atom, 1}}}, s[len(word):], ok
}

func prefix(s string, in func(rune) bool) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, in))]
}
