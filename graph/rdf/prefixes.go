package rdf

import "strings"

// Prefixes maps prefixes, without their colon, to namespaces.
type Prefixes map[string]string

// Expand turns a name such as sosa:Sensor into an IRI. If the prefix is unknown it returns name and false.
func (p Prefixes) Expand(name string) (string, bool) {
	prefix, local, found := strings.Cut(name, ":")
	if namespace, ok := p[prefix]; ok && found && !strings.HasPrefix(local, "//") {
		return namespace + local, true
	}
	return name, false
}

// Shorten spells iri as a prefixed name that Turtle can read, using the longest namespace that fits.
// If none does it returns iri and false.
func (p Prefixes) Shorten(iri string) (string, bool) {
	best, length := "", 0
	for prefix, namespace := range p {
		local, ok := strings.CutPrefix(iri, namespace)
		if ok && (len(namespace) > length || len(namespace) == length && prefix < best) && (local == "" || ValidLabel(local)) {
			best, length = prefix, len(namespace)
		}
	}
	if length == 0 {
		return iri, false
	}
	return best + ":" + iri[length:], true
}
