"""What we export comes back whole, to us and to other readers."""

import csv
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.recordings import read_recording
from socialbandits.readers.tables import parse, parse_long_table
from socialbandits.results.files import csv_text
from tests.helpers import TWO_ARMS, both_engines, played
from tests.readers.files import arcs_of, attributes_of

FORMS = pytest.mark.parametrize("form", ["graphml", "gexf"])
NAMES = [
    "id",
    "label",
    "name",
    "start",
    "end",
    "pid",
    "viz",
    "graphics",
    "weight",
    "group",
    "a <b> & ü",
]
texts = st.text(" \t\r\n<>&\"',;=#@-aé李0", max_size=4)
COLUMNS = [
    texts,
    st.booleans() | st.booleans().map(np.bool_),
    st.integers(-(2**62), 2**62) | st.integers(0, 9).map(np.int32),
    st.integers(0, 9) | st.floats(allow_nan=False) | st.floats(0, 1, width=32).map(np.float32),
]


@st.composite
def graphs(draw):
    awkward = st.sampled_from(["NA", "@ana", "'@ana", "Ann", "ann", "1", "1.0", "1e+00", "007"])
    labels = draw(st.lists(texts.filter(bool) | awkward, min_size=2, max_size=5, unique=True))
    graph = nx.empty_graph(labels, draw(st.sampled_from([nx.Graph, nx.DiGraph])))
    for u, v, *_ in draw(st.lists(st.permutations(labels), min_size=1, max_size=6)):
        graph.add_edge(u, v, weight=draw(st.sampled_from([1, 1e-05, 1 / 3])))
    for name in draw(st.sets(st.sampled_from(NAMES), max_size=4)):
        values = st.dictionaries(st.sampled_from(labels), draw(st.sampled_from(COLUMNS)))
        nx.set_node_attributes(graph, draw(values), name)
    return graph


def exported(graph, form, **parts):
    history = played(graph, TWO_ARMS, sb.TargetUCB(), "mesa", rounds=4, **parts)
    history.export(f"out.{form}", overwrite=True)
    return history


@FORMS
@settings(max_examples=60)
@given(graph=graphs())
def test_a_network_comes_back_whole(here, form, graph):
    history = exported(graph, form, weight="weight")
    back = sb.read_graph(f"out.{form}", weight=True)
    weights = back.to_networkx().to_directed().edges(data="weight")
    assert set(weights) == set(graph.to_directed().edges(data="weight"))
    for label, data in attributes_of(back).items():
        shown = {"label": label} if form == "gexf" else {}
        assert data == shown | history.to_networkx().nodes[label]
        for name, value in graph.nodes[label].items():
            found = data["given_group" if name == "group" else name]
            assert found == value
            assert isinstance(found, bool) == isinstance(value, bool | np.bool_)
    other = getattr(nx, f"read_{form}")(f"out.{form}")
    assert (set(other), other.size()) == (set(graph), graph.size())


@FORMS
def test_each_attribute_has_one_type_and_nothing_is_dynamic(here, form):
    graph = nx.Graph([("a", "b")])
    graph.nodes["a"].update(mixed=1, id=7, start=np.int64(3), word=1, big=2**70)
    graph.nodes["b"].update(mixed=2.5, id=7, start=np.int64(4), word="x", big=1)
    exported(graph, form)
    elements = list(ElementTree.parse(f"out.{form}").iter())
    declared = [e.attrib for e in elements if e.tag.endswith(("}key", "}attribute"))]
    types = [
        (e.get("title", e.get("attr.name")), e.get("type", e.get("attr.type"))) for e in declared
    ]
    expected = {"big": "string", "id": "long", "mixed": "double", "start": "long", "word": "string"}
    assert [pair for pair in types if pair[0] in expected] == list(expected.items())
    assert not any("start" in e.attrib or e.get("mode") == "dynamic" for e in elements)
    assert arcs_of(sb.read_graph(f"out.{form}")) == {("a", "b"), ("b", "a")}


def test_a_character_that_xml_forbids_is_refused(here):
    with pytest.raises(sb.InputError, match="XML forbids"):
        exported(nx.Graph([("a\x1b", "b")]), "gexf")
    assert not list(here.iterdir())


@pytest.mark.parametrize("padding", [0, 30])
@given(st.lists(st.text("'=@+-1.a ,\"").map(str.strip).filter(bool), min_size=1, max_size=4))
def test_text_in_a_table_comes_back_as_it_was(monkeypatch, padding, cells):
    monkeypatch.setattr(
        "socialbandits.readers.file_content.HEAD_BYTES", 100
    )  # Arrow reads the rest
    cells = ["plain"] * padding + cells
    text = csv_text(pd.DataFrame({"row": 1, "@text": cells}))
    assert not any(row[1].startswith(("=", "@")) for row in csv.reader(text.splitlines()))
    content = FileContent(text.encode())
    table = parse_long_table(content, ",") or parse(text, ",", [])
    assert table.column(1).to_pylist() == ["@text", *cells]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["7", "007", "#1", "NA", 'a,"b"', "c\nd", "=1", "É"]), unique=True))
def test_plays_come_back_whole(here, labels):
    history = exported(nx.path_graph(["first", *labels]), "csv")
    players = read_recording(here / "out.csv").players
    assert [player.arms for player in players] == history.actions.T.tolist()
    assert [player.rewards for player in players] == history.rewards.T.tolist()


@both_engines
@pytest.mark.parametrize("moves", ["swap", "grow"])
def test_dynamic_gexf_holds_the_network_of_every_snapshot(here, moves, engine):
    start = nx.relabel_nodes(nx.cycle_graph(6), dict(enumerate(["<a>", "b & c", "李", *"def"])))
    rewiring = sb.Rewiring("random", every=3, one_way=True, moves=moves)
    history = played(start, TWO_ARMS, sb.TargetUCB(), engine, 100, rewiring=rewiring)
    snapshots = history.networks()
    assert list(snapshots) == list(range(0, 101, 5))
    assert set(snapshots[0].edges) == set(start.to_directed().edges)
    assert set(snapshots[100].edges) == set(history.to_networkx().edges) != set(snapshots[0].edges)
    history.export("run.gexf", dynamic=True)
    read = nx.read_gexf("run.gexf")
    for t, graph in snapshots.items():
        spells = read.edges(data="spells")
        live = {(u, v) for u, v, spans in spells if any(a <= t <= b for a, b in spans)}
        assert live == set(graph.edges)
        for label, counts in read.nodes(data="followers"):
            assert [n for n, a, b in counts if a <= t <= b] == [graph.in_degree(label)]
    with pytest.raises(sb.InputError, match="its edges come and go"):
        sb.read_graph("run.gexf")
    assert arcs_of(sb.read_graph("run.gexf", merge_times=True)) == set(read.edges)
    with pytest.raises(sb.InputError, match=r"end in \.gexf to be dynamic"):
        history.export("run.graphml", dynamic=True)
