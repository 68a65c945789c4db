package main

import (
	"strings"
	"testing"
)

func TestConvertJoinsWrappedUnitsAndSorts(t *testing.T) {
	var out strings.Builder
	err := convert(strings.NewReader(`STD_NAMES = {'b': {'canonical_units': 'kg '
    'm-3'},
 'a': {'canonical_units': None}}
CF_STANDARD_NAMES_TABLE_VERSION = 7`), &out)
	if got := out.String(); err != nil || !strings.Contains(got, "version 7") || !strings.HasSuffix(got, "\na\t\nb\tkg m-3\n") {
		t.Errorf("got %q, %v", got, err)
	}
}
