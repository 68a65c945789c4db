package sparql

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

const (
	maxPattern   = 64 << 10
	maxRegexWork = 1 << 27 // the size of a pattern times that of a text: one match cannot be interrupted
)

type regex struct {
	*regexp.Regexp
	size    int
	literal bool   // the q flag
	needle  string // text that every match holds, which is far quicker to look for
	folded  bool   // whether needle is in upper case and matches any
}

func (re *regex) findNeedle(part *syntax.Regexp) {
	switch part.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range part.Sub {
			re.findNeedle(sub)
		}
	case syntax.OpLiteral:
		if needle := string(part.Rune); len(needle) > len(re.needle) && isASCII(needle) {
			if re.needle, re.folded = needle, part.Flags&syntax.FoldCase != 0 && strings.ToLower(needle) != strings.ToUpper(needle); re.folded {
				re.needle = strings.ToUpper(needle)
			}
		}
	}
}

func (re *regex) matches(s string) bool {
	if re.folded {
		return (!isASCII(s) || strings.Contains(strings.ToUpper(s), re.needle)) && re.MatchString(s)
	}
	return strings.Contains(s, re.needle) && re.MatchString(s)
}

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

// regex compiles a pattern with optional flags, to be run on subject. It returns nil if any of them is invalid.
func (e *evaluation) regex(subject, pattern rdf.Value, flags []rdf.Value) *regex {
	key := [2]rdf.Term{pattern.Term, `""`}
	if len(flags) > 0 {
		key[1] = termOf(flags[0])
	}
	re, known := e.patterns[key]
	if !known && pattern.Class == rdf.ClassString && key[1].Datatype() == rdf.XSDString {
		if len(pattern.Term) > maxPattern {
			exceeded("%d KiB in a regular expression", maxPattern>>10)
		}
		if e.check(); e.patterns == nil || len(e.patterns) > 16 {
			e.patterns = map[[2]rdf.Term]*regex{}
		}
		re = compileRegex(pattern.Term.Value(), key[1].Value())
		e.patterns[key] = re
	}
	if re == nil || !isText(subject) {
		return nil
	}
	work := re.size * len(subject.Term)
	if e.spend(work / 64); work > maxRegexWork {
		exceeded("work for one regular expression: use a shorter pattern or text")
	}
	return re
}

func compileRegex(pattern, flags string) *regex {
	re := &regex{literal: strings.Contains(flags, "q")}
	if re.literal {
		pattern = regexp.QuoteMeta(pattern)
	} else {
		pattern = translate(pattern, strings.Contains(flags, "x"))
	}
	for _, flag := range "ims" {
		if strings.ContainsRune(flags, flag) {
			pattern = "(?" + string(flag) + ")" + pattern
		}
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || strings.Trim(flags, "imsqx") != "" {
		return nil
	}
	if re.size = programSize(parsed); re.size > maxPattern {
		exceeded("%d KiB in a regular expression, with its repeats", maxPattern>>10)
	}
	re.findNeedle(parsed)
	if re.Regexp, err = regexp.Compile(pattern); err != nil {
		return nil
	}
	return re
}

func programSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}

// translate turns XPath's syntax into Go's: \d and \w cover all of Unicode, and the x flag drops spaces outside classes.
func translate(pattern string, extended bool) string {
	var out strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			i++
			switch class := map[byte]string{'d': `\p{Nd}`, 'D': `\P{Nd}`, 'w': `\pL\pM\pN\pS_`}[pattern[i]]; {
			case class == "":
				out.WriteString(pattern[i-1 : i+1])
			case inClass:
				out.WriteString(class)
			default:
				out.WriteString("[" + class + "]")
			}
		case !extended || inClass || !strings.ContainsRune(" \t\r\n", rune(c)):
			inClass = c == '[' || inClass && c != ']'
			out.WriteByte(c)
		}
	}
	return out.String()
}

func matches(e *evaluation, args []rdf.Value) rdf.Value {
	if re := e.regex(args[0], args[1], args[2:]); re != nil {
		return boolean(re.matches(args[0].Term.Value()))
	}
	return rdf.Value{}
}

func replace(e *evaluation, args []rdf.Value) rdf.Value {
	re := e.regex(args[0], args[1], args[3:])
	if re == nil || args[2].Class != rdf.ClassString || re.MatchString("") {
		return rdf.Value{}
	}
	s, template := args[0].Term.Value(), goTemplate(args[2].Term.Value(), re.literal)
	// A dry run bounds the result, and the time: each search may read to the end of the text.
	size := 0
	re.ReplaceAllStringFunc(s, func(match string) string {
		size += len(template) + len(match)*strings.Count(template, "$")
		e.need(size)
		e.spend(len(s) / 16)
		return ""
	})
	return textLike(args[0], re.ReplaceAllString(s, template))
}

// goTemplate turns XPath's $1, \$ and \\ into Go's spelling.
func goTemplate(replacement string, literal bool) string {
	if literal {
		return strings.ReplaceAll(replacement, "$", "$$")
	}
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		c, last := replacement[i], i+1 == len(replacement)
		if c == '$' && !last && replacement[i+1] >= '0' && replacement[i+1] <= '9' {
			i++
			out.WriteString("${" + replacement[i:i+1] + "}")
			continue
		} else if c == '\\' && !last {
			i++
			c = replacement[i]
		}
		if out.WriteByte(c); c == '$' {
			out.WriteByte(c)
		}
	}
	return out.String()
}
