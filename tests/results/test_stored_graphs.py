"""Studies from release 1.9 play on their graphs as that read them, where today's reader asks."""

import shutil

import pytest

import socialbandits as sb
from tests.helpers import ROOT

STORED = ROOT / "tests/fixtures/result-2-graphs"


@pytest.mark.parametrize(
    ("condition", "agents", "edges", "directed"),
    [
        ("header", 5, 4, False),
        ("follower", 4, 3, False),
        ("flag", 2, 1, True),
        ("relations", 3, 2, True),
        ("zeros", 5, 4, False),
    ],
)
def test_a_stored_graph_comes_back_as_it_was_read(condition, agents, edges, directed):
    graph = sb.load(STORED).history(condition, engine="mesa").to_networkx()
    assert (len(graph), graph.size(), graph.is_directed()) == (agents, edges, directed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("# index, label, film\n0,a,9\n1,b,9\n", "table of nodes"), ("a,b\nc,d\ne,f\n", "6 agents")],
)
def test_one_that_no_option_brings_back_is_refused(here, content, cause):
    shutil.copytree(STORED, "old")
    next(here.glob("old/inputs/*/unknown-header.csv")).write_text(content)
    with pytest.raises(sb.InputError, match=f"can no longer be read as it was.*{cause}"):
        sb.load("old").history("header", engine="mesa")
