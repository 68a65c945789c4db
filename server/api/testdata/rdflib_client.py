"""Uses a sensegraph server through rdflib's own SPARQL client. Arguments: its URL and a token."""

import sys
from decimal import Decimal

from rdflib import RDF, SOSA, Graph, Literal, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore


def check(url: str, token: str, result_format: str, method: str) -> None:
    store = SPARQLStore(
        f"{url}/sparql", returnFormat=result_format, method=method, auth=("", token)
    )
    roof = Graph(store, identifier=URIRef("urn:x:roof"))
    sensor, name = URIRef("urn:x:roof#sensor"), URIRef("urn:x:name")
    assert len(roof) == 3
    assert list(roof.subjects(RDF.type, SOSA.Sensor)) == [sensor]
    assert roof.value(sensor, name) == Literal("Tœt", lang="fr")
    assert (sensor, name, Literal("other")) not in roof
    assert set(store.contexts()) == {URIRef("urn:x:roof"), URIRef("urn:x:yard")}

    total = store.query("SELECT (SUM(?h) AS ?total) { ?s <urn:x:height> ?h }")
    assert list(total.bindings[0].values()) == [Literal(Decimal("14.5"))]
    assert store.query("ASK { ?s a sosa:Sensor }").askAnswer
    if result_format == "xml":
        assert set(store.query("DESCRIBE <urn:x:roof#sensor>")) == set(roof)


if __name__ == "__main__":
    for result_format, method in ("xml", "GET"), ("json", "POST"), ("xml", "POST_FORM"):
        check(sys.argv[1], sys.argv[2], result_format, method)
