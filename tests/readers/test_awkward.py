"""Files of the kinds that people publish: each is read right, or the user is asked."""

import io
import json
import re
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from tests.helpers import write
from tests.readers.files import AWKWARD, archived, arcs_of, attributes_of, both_ways, read, readings

EXPECTED = pd.read_csv(AWKWARD / "EXPECTED.tsv", sep="\t", index_col="file")
SAID = {
    "signed-rating-time.csv": '"rating" is negative on 2 edges.*--tie rating',
    "zero-weights.csv": '"weight" is 0 on 2 edges.*--tie weight',
    "pajek-relations.net": "relations likes, dislikes.*--relation likes",
    "stray-byte.csv": "read as windows-1252",
    "thousands-points.csv": '"1.200" could be 1200 or 1.2',
    "out.konect-dynamic": "-1 removes an edge",
    "node-table-same-label.csv": "table of nodes.*--nodes",
    "ucinet-matrix.dat": "UCINET DL",
    "weighted.lgl": "LGL",
    "adjacency-list.csv": "--layout lists",
    "nominations.csv": "--layout lists",
    "pajek-two-mode.net": "two-mode",
}


@pytest.mark.parametrize("name", EXPECTED.index)
def test_each_file_has_its_outcome(cli, name):
    expected = EXPECTED.loc[name]
    command = ["graph", AWKWARD / name, "--json"]
    ran = cli(*command, *(["--weight", "true"] if "--weight" in expected["note"] else []))
    if expected["outcome"] == "refuse":
        assert ran.code == 1
        assert re.search(SAID[name], ran.err, re.DOTALL)
        assert "cut off" not in ran.err
        return
    found = [graph for _, graph in readings(AWKWARD / name)]
    assert not ran.code or expected["outcome"] != "read"
    if pd.notna(expected["nodes"]):
        sizes = [(graph.agents, graph.edges, graph.directed) for graph in found]
        assert (expected["nodes"], expected["edges"], expected["directed"] == "yes") in sizes
    if expected["outcome"] == "notice":
        assert re.search(SAID[name], ran.err or " ".join(found[0].notices), re.DOTALL)


@pytest.mark.parametrize(
    ("name", "options", "arcs"),
    [
        ("adjacency-list.csv", {"layout": "lists"}, "ada bo, bo cy, bo di, cy di"),
        ("nominations.csv", {"layout": "lists"}, "1 2, 1 3, 2 1, 3 1, 3 4, 3 5, 5 4"),
        ("dyads-one-tie.csv", {"weight": "asks_tie"}, "1 2, 2 1, 2 3, 3 4, 5 1"),
        ("signed-rating-time.csv", {"tie": 3, "directed": True}, "1 2, 3 4"),
        ("graphml-latin-2.graphml", {}, "Łukasz Dvořák, Dvořák Łukasz"),
        ("node-link.json", {"directed": True}, "Ada Bo, Bo Cy"),
        (
            "matrix-labels-last.csv",
            {},
            "Ana Dan, Ana Ben, Ben Cleo, Ben Ana, Cleo Dan, Cleo Ben, Dan Ana",
        ),
    ],
)
def test_the_arcs_are_the_right_ones(name, options, arcs):
    found = arcs_of(sb.read_graph(AWKWARD / name, **options))
    assert found == {tuple(arc.split()) for arc in arcs.split(", ")}


def test_values_are_the_right_ones():
    weights = sb.read_graph(AWKWARD / "gml-exponent.gml", weight=True).weight
    assert weights.tolist() == [1e-05, 0.5, 0.0002]
    roles = sb.read_graph(AWKWARD / "graphml-default.graphml").attributes["role"]
    assert roles.tolist() == ["teacher", "pupil", "pupil", "pupil"]
    keen = sb.read_graph(AWKWARD / "graphml-padded-boolean.graphml").attributes["keen"]
    assert keen.tolist() == [True, None, None]


def pairs(graph, *names):
    return pd.DataFrame(graph.edges, columns=names or None)


def as_r(table, **style):
    return table.set_axis([str(n + 1) for n in range(len(table))]).to_csv(quoting=2, **style)


def contacts(graph):
    met = [*graph.edges] * 2
    return pd.DataFrame((500 + 20 * (n // 2), *pair) for n, pair in enumerate(met))


def every_pair(graph):
    rows = [(u, v, int(graph.has_edge(u, v))) for u in graph for v in graph]
    return pd.DataFrame(rows, columns=["ego", "alter", "likes"])


def nominations(graph):
    rows = [[*graph[node], *[""] * 8][: max(dict(graph.degree).values())] for node in graph]
    table = pd.DataFrame(rows, list(graph))
    return table.add_prefix("Friend").rename_axis("id").to_csv()


def adjacency(graph):
    return nx.to_pandas_adjacency(graph)


def lines(generate, **style):
    return lambda graph: "".join(f"{line}\n" for line in generate(graph, **style))


def zipped(graph):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("club/club.gml", lines(nx.generate_gml)(graph))
        archive.writestr("club/club.txt", "About the club.")
    return data.getvalue()


READ = {
    "pandas": lambda g: pairs(g).to_csv(),
    "pandas, named": lambda g: nx.to_pandas_edgelist(g).to_csv(),
    "pandas, no header": lambda g: nx.to_pandas_edgelist(g).to_csv(index=False, header=False),
    "write.csv": lambda g: as_r(pairs(g, "V1", "V2")),
    "write.table": lambda g: as_r(pairs(g, "from", "to"), sep=" ", index_label=False),
    "notes": lambda g: pairs(g, "from", "to").assign(note='a, "b"\nc').to_csv(index=False),
    "quoted commas": lambda g: pairs(g, "from", "to").assign(t="[1, 2]").to_csv(sep=" "),
    "dicts": lines(nx.generate_edgelist),
    "weights": lines(nx.generate_edgelist, data=["weight"]),
    "matrix": lambda g: adjacency(g).to_csv(),
    "node-link": lambda g: json.dumps(nx.node_link_data(g, edges="links")),
    "zip": zipped,
}
READ_OR_ASKED = {
    "time last": lambda g: contacts(g)[[1, 2, 0]].to_csv(sep="\t", header=False, index=False),
    "time first": lambda g: contacts(g).to_csv(sep="\t", header=False, index=False),
    "commented header": lambda g: "# time,i,j\n" + contacts(g).to_csv(header=False, index=False),
    "every pair": lambda g: every_pair(g).to_csv(index=False),
    "matrix, no index": lambda g: adjacency(g).to_csv(index=False),
    "matrix, no header": lambda g: adjacency(g).to_csv(header=False),
    "labels last": lambda g: adjacency(g).assign(**{"": list(g)}).to_csv(index=False),
    "nominations": nominations,
    "pandas, no names": lambda g: pairs(g).to_csv(header=False),
    "unknown header": lambda g: pairs(g, "pupil", "friend").to_csv(index=False),
    "header behind #": lambda g: "#" + pairs(g, "who", "whom").to_csv(index=False),
    "size line": lambda g: f"{len(g)}\n" + lines(nx.generate_edgelist, data=False)(g),
    "adjacency list": lines(nx.generate_adjlist),
    "triangle": lambda g: (adjacency(g) * np.tri(len(g))).to_csv(),
}


@st.composite
def graphs(draw):
    size = draw(st.integers(4, 9))
    names = draw(
        st.sampled_from([range(size), range(1, size + 1), range(101, 200, 3), "abcdefghi"])
    )
    nodes = draw(st.permutations(names[:size]))
    tree = [(nodes[draw(st.integers(0, n - 1))], nodes[n]) for n in range(1, size)]
    more = draw(st.lists(st.permutations(nodes).map(lambda each: each[:2]), max_size=size - 2))
    weights = st.sampled_from([1, 2, 3, 0.5])
    return nx.Graph((u, v, {"weight": draw(weights)}) for u, v in tree + more)


@settings(max_examples=20)
@pytest.mark.parametrize("form", [*READ, *READ_OR_ASKED])
@given(graph=graphs())
def test_a_graph_written_by_pandas_or_networkx_is_never_misread(here, form, graph):
    found = readings(path := write("graph", (READ | READ_OR_ASKED)[form](graph)))
    truth = nx.relabel_nodes(graph, str).to_directed()
    right = [
        options
        for options, each in found
        if (set(map(str, each.labels)), arcs_of(each)) == (set(truth), set(truth.edges))
    ]
    assert right == [{}] if form in READ else right
    assert arcs_of(read(archived(path, **right[0]), **right[0])) == set(truth.edges)


@pytest.mark.parametrize(
    ("content", "options", "arcs", "alone"),
    [
        ('"from","to"\n"a","NA"\n"b",NA\n', {"na": "name"}, both_ways(("a", "NA")), "b"),
        ("from,to\na,NA\nb,Nan\n", {"na": "name"}, both_ways(("a", "NA"), ("b", "Nan")), ""),
        ("from,to\n1,2\n2,3\n4,NA\n", {}, both_ways("12", "23"), "4"),
        ("from,to\n1,2.0\n2,3.0\n4,\n", {"layout": "edges"}, both_ways("12", "23"), "4"),
        ('from,to,note\na,b,"5 inch\nb,c,ok\n', {}, both_ways("ab", "bc"), ""),
        ('# see "this\n1 2\n2 3 # or "that\n', {}, both_ways("12", "23"), ""),
        ("# Time: 12:00 GMT\n1 2 5\n2 3 6\n", {}, both_ways("12", "23"), ""),
        ("# edges from to\n1 2 5\n2 3 6\n", {}, both_ways("12", "23"), ""),
        ("# time from to\n5 1 2\n6 2 3\n", {}, both_ways("12", "23"), ""),
        ("# 1\n1 2\n# 2\n2 3\n", {}, both_ways("12", "23"), ""),
        (
            "1 1 2\n1 2 3\n1 3 4\n2 4 3\n",
            {"source": 1, "target": 2},
            both_ways("12", "13", "24"),
            "",
        ),
        ("id,friend\n1,2\n1,3\n", {}, both_ways("12", "13"), ""),
        ('"V1","V2"\n"a","b"\n', {}, both_ways("ab"), ""),
        ("V1 V2\n3 a b\n7 b c\n", {}, both_ways("ab", "bc"), ""),
        ('"","V1","V2"\n"1",0,1\n"2",0,0\n', {}, {("1", "2")}, ""),
        (",0,1\n0,0,1\n1,1,2\n", {}, both_ways("01", "12"), ""),
        ("from,to,note\na,b,x\nb,c,y\nc,d", {"layout": "edges"}, both_ways("ab", "bc", "cd"), ""),
        ("Time,Name,Pal 1,Pal 2\n9:00,a,b,\n9:05,b,,\n", {"layout": "lists"}, {("a", "b")}, ""),
        ("a:b\nb:c\n", {"separator": ":"}, both_ways("ab", "bc"), ""),
        ("a,x\tb\n", {"separator": "tab"}, both_ways(("a,x", "b")), ""),
        ("Ł,ř\n".encode("cp1250"), {"encoding": "cp1250"}, both_ways("Łř"), ""),
        ("9,2,3\n8,3,4\n", {"source": "2", "target": "3"}, both_ways("23", "34"), ""),
        (",0,1,2\n0,9,a,b\n", {"source": "1", "target": "2"}, both_ways("ab"), ""),
        (",0,1,2\n0,a,b,9\n", {"source": 2, "target": 3}, both_ways("ab"), ""),
        ("# t a b\n5 x y\n", {"source": "a", "target": "b"}, both_ways("xy"), ""),
        ("a b {'weight': 2}\nb c {}\n", {}, both_ways("ab", "bc"), ""),
        ("a b {'weight': 2}\n", {"layout": "lists"}, {("a", "b")}, ""),
        ("a\nb\n", {"layout": "lists"}, set(), "ab"),
        ('"from","to","w"\n"a","b",1\n"b","a",0\n"c",NA,NA\n', {"tie": "w"}, {("a", "b")}, "c"),
        ("a: b c\nb:\nd:\n", {"layout": "lists"}, {("a", "b"), ("a", "c")}, "d"),
        ("id,age,pal1,pal2\na,9,b,NA\nb,8,,\nc,9,,\n", {"layout": "lists"}, {("a", "b")}, "c"),
        (
            "id,pal1,pal2,foe1,foe2\na,b,,c,\nb,,,,\nc,,,,\n",
            {"layout": "lists", "target": "foe"},
            {("a", "c")},
            "b",
        ),
        (
            ",a,b,c\na,0,1,-1\nb,0,0,0\nc,0,0,0\n",
            {"tie": "weight", "directed": True},
            {("a", "b")},
            "c",
        ),
        (
            '<graphml><graph edgedefault="directed"><edge source="a" target="b"/>'
            '<edge source="b" target="c" directed="false"/></graph></graphml>',
            {},
            {("a", "b")} | both_ways("bc"),
            "",
        ),
        ("graph [ node [ id 1 _x red ] node [ id 2 ] ]", {}, set(), "12"),
    ],
)
def test_a_file_means_what_the_user_says(here, content, options, arcs, alone):
    graph = read(content, **options)
    assert arcs_of(graph) == arcs
    assert set(map(str, graph.labels)) == {node for arc in arcs for node in arc} | set(alone)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n", {"source": 1, "target": 3}, "no column 3"),
        ("1600000000 1 2\n1600000007 2 3\n" * 11 + "1600000009 3 3\n", {}, "--source 2 --target 3"),
        ("a pp b\nb pp c\n", {}, "--source 1 --target 3"),
        ("500 a b\n520 a c\n540 a d\n", {}, "--source 2 --target 3"),
        ("id,friend,rating\n1,2,5\n1,3,4\n", {}, "which columns"),
        ("id,name,age\n1,a,9\n2,b,8\n", {}, "table of nodes"),
        ("from,to\na,b\nfrom,to\nb,c\n", {}, "the header comes again"),
        ("from,to,x\na,b,Y\na,c,N\nb,a,\nb,c,NA\nc,a,N\nc,b,Y\n", {}, "--tie x"),
        ('"x" "y" "z"\n"a" 0 1 0\n"b" 1 0 0\n"c" 1 1 0\n', {}, "different labels"),
        ("a,b\n", {"source": 1}, "both source and target"),
        ("a,b\n", {"separator": "::"}, "one character"),
        ("a,b\n", {"encoding": "klingon"}, "unknown encoding"),
        (b"\xe9,b\n", {"encoding": "utf-8"}, 'cannot read it as "utf-8"'),
        ("from,to\na,b\nc,\nd,e\n", {}, "row 3.*lacks an end"),
        ("from,to,x\na,b,1\nb,c,maybe\n", {"tie": "x"}, 'row 3, column 3: the tie is "maybe"'),
        ("id,pal1,pal2,foe1,foe2\na,b,,c,\n", {"layout": "lists"}, "pal or foe"),
        ("<graphml><graph><node id='a'></graph></graphml>", {}, "malformed"),
        ("graph [ node [ id ] ]", {}, "malformed"),
        ('{"nodes": [,], "links": []}', {}, "malformed"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 x 1\n", {}, "malformed"),
        ("*Vertices 3\n*Matrix\n0 1 0\n1 0 0\n", {}, "has 2 rows"),
    ],
)
def test_a_whole_file_in_doubt_is_refused_and_not_called_cut_off(here, content, options, message):
    with pytest.raises(sb.InputError, match=f"(?s){message}") as error:
        read(content, **options)
    assert "cut off" not in str(error.value)


def test_a_stray_line_or_cell_is_pointed_out(here):
    graph = read("a,b\nb,a\nEnd of list\n", layout="lists")
    assert 'found 1 agent with no tie, such as "End of list"' in graph.notices
    graph = read("1 2\n2 3\n", nodes=write("nodes.csv", "id,age\n1,9\n2,about 8\n3,7\n"))
    assert 'read "age" as text, because row 3 has no number' in graph.notices


def test_no_detector_of_encodings_is_ever_asked(here, monkeypatch):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda _: "koi8-r")
    graph = read(b"\xe9\x81,b\n")  # neither UTF-8 nor Windows-1252
    assert "é\x81" in graph.labels
    assert "read as iso-8859-1" in graph.notices[0]


@pytest.mark.parametrize(
    "table",
    [
        "name,year,code,mark\n1,9,007,0.5\n2,NA,1,2\n9,10,,\n",
        'Pupils\n\n"";"ID";"year";"code";"mark"\n"1";9;10;;\n"2";1;9;"007";0,5\n"3";2;;"1";2\n',
        ",year,code,mark\n1,9,007,0.5\n2,,1,2\n9,10,,\n",
    ],
)
def test_a_table_of_nodes_gives_attributes_and_agents(here, table):
    graph = read("1 2\n2 3\n", nodes=write("nodes.csv", table))
    assert arcs_of(graph) == both_ways("12", "23")
    assert attributes_of(graph) == {
        "1": {"year": 9, "code": "007", "mark": 0.5},
        "2": {"code": "1", "mark": 2},
        "3": {},
        "9": {"year": 10},
    }
    assert 'no row for 1 agent, such as "3"' in " ".join(graph.notices)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,year\nx,9\n", "which column holds the labels"),
        ("1,9\n2,9\n", "which column holds the labels"),
        (",rank\n1,2\n2,1\n", "which column holds the labels"),
        ("id,year\n1,9\n1,10\n", '"1" is in row 2 too'),
    ],
)
def test_a_table_of_nodes_that_does_not_fit_is_refused(here, table, message):
    with pytest.raises(sb.InputError, match=f"nodes.csv: .*{message}"):
        read("1 2\n", nodes=write("nodes.csv", table))
