package ontology

import "strings"

// UnitSymbol is the reverse of UnitInfo.IRI: the symbol of a QUDT unit, or "" for one that has no entry here.
func UnitSymbol(iri string) (symbol string) {
	name, ok := strings.CutPrefix(iri, Unit)
	for candidate, entry := range qudtNames() {
		// Where two symbols share a unit, the name (ppm) sorts after the number (1e-06).
		if ok && entry == name {
			symbol = max(symbol, candidate)
		}
	}
	return symbol
}
