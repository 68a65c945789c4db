package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
)

// printable keeps text from a file from steering the terminal.
func printable(text string, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			return ' '
		}
		return r
	}, text)
}

// notice prints a line for people on stderr.
func (e *env) notice(format string, args ...any) {
	fmt.Fprintln(e.stderr, printable(fmt.Sprintf(format, args...), "\n\t"))
}

// say prints a line of a result for people on stdout.
func (e *env) say(format string, args ...any) {
	fmt.Fprintln(e.stdout, printable(fmt.Sprintf(format, args...), "\n"))
}

// printJSON prints each value on a line.
func printJSON[T any](e *env, values ...T) error {
	out := bufio.NewWriter(e.stdout)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, v := range values {
		if err := encoder.Encode(v); err != nil {
			return err
		}
	}
	return out.Flush()
}

// printRows prints rows as JSON Lines if asked to, and otherwise as a table under a header of tab-separated titles.
func printRows[T any](e *env, rows []T, header string, cells func(T) []any) error {
	if e.json {
		return printJSON(e, rows...)
	}
	if len(rows) == 0 {
		return nil
	}
	out := bufio.NewWriter(e.stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, row := range rows {
		var texts []string
		for _, cell := range cells(row) {
			texts = append(texts, printable(fmt.Sprint(cell), ""))
		}
		fmt.Fprintln(table, strings.Join(texts, "\t"))
	}
	_ = table.Flush() // out keeps the error
	return out.Flush()
}

// count writes a number with its noun, as in "1 file" and "2,400 readings".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
