"""What the tests of readers share."""

import socialbandits as sb
from tests.helpers import ROOT, write

AWKWARD = ROOT / "tests/fixtures/awkward"


def read(content, **options):
    return sb.read_graph(write("graph", content), **options)


def arcs_of(graph):
    return {
        (str(graph.labels[u]), str(graph.labels[v])) for u, v in zip(*graph.arcs(), strict=True)
    }


def both_ways(*pairs):
    return {(u, v) for pair in pairs for u, v in (pair, pair[::-1])}


def attributes_of(graph):
    return {str(label): data for label, data in graph.to_networkx().nodes(data=True)}
