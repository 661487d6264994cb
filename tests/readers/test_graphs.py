import csv
import gzip
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import mmwrite

import socialbandits as sb
from socialbandits.core import limits
from socialbandits.readers import file_content as texts
from tests.helpers import TWO_ARMS, shared, write
from tests.readers.files import arcs_of, both_ways, read, readings, workbook


@pytest.mark.parametrize("row", range(7))
def test_real_files_have_their_true_sizes_and_run(row):
    expected = pd.read_csv(shared("data/graphs/EXPECTED.tsv"), sep="\t").iloc[row]
    graph = sb.read_graph(shared(f"data/graphs/{expected['file']}"))
    assert (graph.agents, graph.edges) == (expected["nodes"], expected["edges"])
    assert graph.directed == (expected["directed"] == "yes")
    assert (
        len(sb.simulate(graph, TWO_ARMS, sb.TargetUCB(), rounds=9, runs=1).agents()) == graph.agents
    )


def delimited_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def by(writer):
    def form(graph):
        writer(graph, data := io.BytesIO())
        return data.getvalue()

    return form


def listed(graph):
    kind = "Directed" if graph.is_directed() else "Undirected"
    return [("Source", "Target", "Type"), *((u, v, kind) for u, v in graph.edges)]


def matrix(graph):
    cells = nx.to_numpy_array(graph, dtype=int).tolist()
    return [["", *graph], *([node, *row] for node, row in zip(graph, cells, strict=True))]


FORMS = {
    "csv": lambda g: delimited_text(listed(g)),
    "semicolons, title, blank rows": lambda g: (
        "My friends\n\n" + delimited_text(listed(g), ";").replace("\n", "\n;;\n")
    ),
    "tabs in UTF-16": lambda g: delimited_text(listed(g), "\t").encode("utf-16"),
    "Windows-1252, old Mac lines": lambda g: (
        delimited_text(listed(g)).replace("\n", "").encode("cp1252")
    ),
    "gzip with a byte-order mark": lambda g: gzip.compress(
        delimited_text(listed(g)).encode("utf-8-sig")
    ),
    "konect": lambda g: f"% {'a' * g.is_directed()}sym\n" + delimited_text(g.edges, " "),
    "xlsx": lambda g: workbook(one=listed(g)),
    "matrix": lambda g: delimited_text(matrix(g)),
    "xlsx matrix": lambda g: workbook(one=matrix(g)),
    "graphml": by(nx.write_graphml),
    "gexf": by(nx.write_gexf),
    "gml": by(nx.write_gml),
    "pajek": by(nx.write_pajek),
}
# In their natural order.
LABELS = ["1e3", "2", "007", "7", "10", "<b>", "Ann Lee", "NA", "Zoë", "a#1", "id1", "nan", "x,y"]


@settings(max_examples=30)
@pytest.mark.parametrize("form", FORMS)
@given(
    edges=st.lists(st.permutations(LABELS).map(lambda p: p[:2]), min_size=1, max_size=12),
    kind=st.sampled_from([nx.Graph, nx.DiGraph]),
)
def test_a_graph_written_in_any_form_reads_back(tmp_path_factory, form, edges, kind):
    graph = kind([tuple(edge) for edge in edges])
    path = write(tmp_path_factory.mktemp("g") / "graph", FORMS[form](graph))
    _, found = readings(path, na="name")[0]  # a matrix with one triangle is asked about
    assert arcs_of(found) == set(graph.to_directed().edges)
    assert [str(label) for label in found.labels] == [x for x in LABELS if x in graph]


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.gn_graph(9, seed=0)])
def test_matrix_market_reads_back(here, graph):
    mmwrite("graph.mtx", nx.to_scipy_sparse_array(graph, range(len(graph))))
    expected = {(str(u + 1), str(v + 1)) for u, v in graph.to_directed().edges}
    assert arcs_of(sb.read_graph("graph.mtx")) == expected


def test_shuffled_rows_and_other_formats_give_the_same_result(here):
    graph = nx.Graph(nx.karate_club_graph().edges)
    rows = np.random.default_rng(0).permutation([(v, u) for u, v in graph.edges]).tolist()
    forms = [
        graph,
        read(delimited_text(rows)),
        read(FORMS["gml"](graph)),
        read(FORMS["matrix"](graph)),
    ]
    summaries = [
        sb.simulate(form, TWO_ARMS, sb.TargetUCB(), rounds=60, runs=3).summary() for form in forms
    ]
    assert all(summary.equals(summaries[0]) for summary in summaries)


GML = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] edge [ source 1 target 2 ] ]"


@pytest.mark.parametrize(
    ("content", "options", "expected", "notice"),
    [
        ("a#1 b\nb c\n", {}, both_ways(("a#1", "b"), "bc"), "read as undirected"),
        ("a b # old friends\n# a remark\nb c", {}, both_ways("ab", "bc"), "1 comment line"),
        ("#x,#y\n#y,#z\n", {}, both_ways(("#x", "#y"), ("#y", "#z")), "undirected"),
        ("0 1 {'weight': 1}\n1 2 {'weight': 2}\n", {}, both_ways("01", "12"), "ignored column 3"),
        ("weight,u,v\n5,a,b\n6,b,c\n", {}, both_ways("ab", "bc"), "ignored column"),
        (
            "ann Bo\nBo Ann\n",
            {"merge_spellings": False},
            both_ways(("ann", "Bo"), ("Ann", "Bo")),
            "only in case",
        ),
        ("who,whom\n1,2\n2,3\n", {}, both_ways("12", "23"), "undirected"),
        ("x,y\na,b\n", {"header": True}, both_ways("ab"), "undirected"),
        (",Target,Source\n0,a,b\n1,b,c\n", {"directed": True}, {("b", "a"), ("c", "b")}, ""),
        (
            "k,fan,n,idol\n1,a,2,b\n",
            {"source": "fan", "target": "idol", "directed": True},
            {("a", "b")},
            "",
        ),
        ("# Directed graph\n1\t2\n", {"reverse": True}, {("2", "1")}, ""),
        ("a b\nb a\nb b\n", {"directed": True}, both_ways("ab"), "every arc has its reverse"),
        ("a b\nb c\nx y\n", {"largest_component": True}, both_ways("ab", "bc"), "dropped 2 nodes"),
        ("0 1 0\n0 0 1\n0 0 0\n", {"directed": True}, {("0", "1"), ("1", "2")}, ""),
        (
            "0 1 5\n2 0 3\n1 2 0\n",
            {"layout": "edges", "all_ties": True},
            both_ways("01", "02", "12"),
            "",
        ),
        ('"a" "b" "c"\n"a" 0 1 NA\n"b" 0 0 0\n"c" 1 0 0\n', {}, {("a", "b"), ("c", "a")}, "1 cell"),
        (",b,a\na,1,0\nb,0,0\n", {}, {("a", "b")}, ""),
        (GML, {}, both_ways("12"), "1 repeated edge"),
        ("*Vertices 3\n*Arcs\n1 2\n*Arcs\n2 3\n", {}, {("1", "2"), ("2", "3")}, ""),
        (
            "*Vertices 4\n*Arcslist\n1 2 3\n*Edgeslist\n3 4\n",
            {},
            {("1", "2"), ("1", "3")} | both_ways("34"),
            "",
        ),
        ("*vertices 2\n1 a\n2 b\n*matrix\n0 2\n0 0\n", {}, {("a", "b")}, "ignored the value"),
    ],
)
def test_what_is_understood_and_what_is_said(here, content, options, expected, notice):
    graph = read(content, **options)
    assert arcs_of(graph) == expected
    assert graph.agents == len({node for arc in expected for node in arc})
    assert notice in " ".join(graph.notices)


def test_weights_and_attributes_are_read(here):
    assert read("Source;Target;Weight\nb;c;2\na;b;0,5\n", weight=True).weight.tolist() == [0.5, 2]
    karate = read(FORMS["graphml"](nx.karate_club_graph()), weight="weight")
    assert karate.weight.sum() == 231
    assert sb.Group("officers", where={"club": "Officer"}).size(karate) == 17


BOMB = (
    '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>'
)
PATH = nx.path_graph("abcdefgh")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("\ufeff \n", {}, "empty"),
        ("# only this\n", {}, "nothing but comments"),
        ("Source,Target\n", {}, "no edges"),
        (bytes(range(256)) * 9, {}, "not a text file"),
        (BOMB, {}, "defines entities"),
        ("a,b,1\nb,c,-2\n", {"weight": True}, 'row 2, column 3: the weight is "-2"'),
        ("a,b\nb,c\n", {"weight": True}, "no one column"),
        ("a b\nb c\nc", {}, "cut off"),
        ("# Nodes: 9 Edges: 5\n1 2\n", {}, "promises 5 edges"),
        ("1 2\n2 3\n3 4 5 6\n", {}, "row 3 has 4 cells"),
        ("0 1 5\n2 0 3\n1 2 0\n", {}, "could be a matrix or an edge list"),
        ("k,fan,n,idol\n1,a,2,b\n", {}, "source and target"),
        (",Ann,bob,cat\nbob,1,0,0\nann,0,1,1\ncat,1,0,0\n", {}, "different labels .Ann, ann"),
        ("% bip unweighted\n1 1\n", {}, "bipartite"),
        ("a b 1\nb a 2\n", {"weight": True}, "different weights"),
        ("*Vertices 2\n*Arcs\n1 3\n", {}, '"3" is not a vertex'),
        ("*Vertices 99999999999\n", {}, "past the limit"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n", {}, "cut off"),
        ('{"nodes": []}', {}, "JSON"),
        (gzip.compress(b"a b\n" * 999)[:-9], {}, "cut off"),
        *(
            (FORMS[form](PATH)[:-30], {}, "cut off|not a whole")
            for form in ("graphml", "gexf", "gml", "xlsx", "matrix")
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_error(here, content, options, message):
    with pytest.raises(sb.InputError, match=f"graph: .*({message})"):
        read(content, **options)


def test_repeats_are_counted_once_in_a_large_graph(here):
    ends = np.random.default_rng(0).integers(0, 700, (150_000, 2)).tolist()
    graph = read(delimited_text(ends))
    pairs = sorted({(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]})
    assert list(zip(graph.source.tolist(), graph.target.tolist(), strict=True)) == pairs


def test_unpacking_stops_at_the_limit(here, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "unpacked bytes", 1000)
    with pytest.raises(sb.InputError, match="unpacked bytes is past the limit"):
        read(gzip.compress(b"a b\n" * 999))


@pytest.mark.parametrize(
    "odd",
    [
        "",
        "007 7 1",
        "x y 2",
        "# remark",
        '"a b" 3 1',
        "5  6 1",
        "99999999999 1 1",
        "-5 3 1",
        "0x1F 3 1",
        "Zoë 3 1",
        '"a 3 1',
        "5 6 1 # remark",
        "5\t6 1",
        "5 NA 1",
        '5 "NA" 1',
        '"a\nb" 3 1',
        "5  1",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("separator", [" ", ",", ", "])
def test_a_long_file_reads_as_a_short_one_does(here, monkeypatch, odd, end, separator):
    lines = [f"{n} {n * n % 97} {n % 5}" for n in range(200)]
    text = end.join([*lines[:150], *filter(None, [odd]), *lines[150:], ""])
    text = text.replace(" ", separator)
    for header in ("", separator.join(['"from"', '"to"', '"weight"']) + end):
        short = outcome(header + text)
        with monkeypatch.context() as patch:
            patch.setattr(texts, "HEAD_BYTES", 300)
            assert outcome(header + text) == short


def outcome(text):
    try:
        graph = read(text, weight=True, directed=True, na="name")
    except sb.InputError:
        return "refused"
    return (
        list(graph.to_networkx().edges(data="weight")),
        list(map(str, graph.labels)),
        graph.notices,
    )
