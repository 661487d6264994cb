"""Every analysis saves, loads, resumes, guards its folder and runs on a cluster alike."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import socialbandits as sb
from socialbandits import cli as command_line
from socialbandits.results.chunks import ChunkFolder
from socialbandits.results.files import csv_text
from socialbandits.running import cluster, runner
from tests.analyses import kinds
from tests.helpers import ROOT, contents, write

FIXTURES = ROOT / "tests/fixtures"
TOO_NARROW = {
    "predictors": "correlation",
    "explained": "explained",
    "comparison": "bic_gap",
    "best_arm": "fitted",
}
KILLED_AFTER_TWO_CHUNKS = """\
import os, sys
from socialbandits.results.chunks import ChunkFolder
from tests.analyses import kinds

put, saved = ChunkFolder.put, []

def put_and_die(*arguments):
    saved.append(put(*arguments))
    if len(saved) == 2:
        os.kill(os.getpid(), 9)

ChunkFolder.put = put_and_die
getattr(kinds, sys.argv[1])(0, out=sys.argv[2], workers=2)
"""


@cache
def expected(analyse):
    result = analyse(0, workers=1)
    if isinstance(result, sb.Fit):
        result.table("best_arm")  # in memory it is made when it is asked for
    return result


def assert_same_tables(found, wanted):
    assert type(found) is type(wanted)
    assert list(found._contents.tables) == list(wanted._contents.tables)
    for name in wanted._contents.tables:
        pd.testing.assert_frame_equal(found.table(name), wanted.table(name), check_exact=True)


@pytest.mark.parametrize("analyse", kinds.KINDS)
class TestEveryAnalysis:
    def test_saves_and_loads_as_it_was(self, analyse, here, only_png):
        result = expected(analyse)
        result.save("out")
        loaded = sb.load(shutil.move("out", "moved"))
        assert_same_tables(loaded, result)
        assert (repr(loaded), loaded.notices) == (repr(result), result.notices)
        drawn = {path.stem for path in Path("moved").rglob("*.png")}
        assert set(loaded.figures()) == drawn != set()
        assert (
            result._contents.title
            in BeautifulSoup(Path("moved/report.html").read_text("utf-8"), "html.parser").get_text()
        )
        with pytest.raises(sb.InputError, match="already saved"):
            loaded.save("again")

    def test_shows_itself_in_a_notebook(self, analyse):
        shown = BeautifulSoup(expected(analyse)._repr_html_(), "html.parser")
        assert shown.p.get_text() == repr(expected(analyse)).splitlines()[0]
        assert len(shown.select("p, table")) > 1
        assert not shown.select("b")  # users' names stay text

    @pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
    def test_resumes_after_a_kill(self, analyse, here, without_figures, monkeypatch):
        command = [sys.executable, "-c", KILLED_AFTER_TWO_CHUNKS, analyse.__name__, here / "out"]
        assert subprocess.run(command, cwd=ROOT, capture_output=True).returncode == -9
        with pytest.raises(sb.InputError, match="unfinished"):
            sb.load("out")
        kept = {path: path.stat().st_ino for path in Path("out/chunks").rglob("*.npz")}
        assert len(kept) == 2
        assert_same_tables(analyse(0, out="out", workers=1), expected(analyse))
        assert {path: path.stat().st_ino for path in kept} == kept  # neither was done again
        monkeypatch.delattr(ChunkFolder, "put")  # and by now nothing is left to do
        assert_same_tables(analyse(0, out="out"), expected(analyse))

    def test_refuses_to_overwrite(self, analyse, here, without_figures):
        analyse(0, out="out")
        before = contents("out")
        for attempt in (lambda: analyse(1, out="out"), lambda: analyse(1).save("out")):
            with pytest.raises(sb.InputError, match="holds the results of another"):
                attempt()
        assert contents("out") == before
        write("out/notes.txt", "mine")
        other = analyse(1, out="out", overwrite=True)
        assert_same_tables(sb.load("out"), other)
        assert not other.summary().equals(expected(analyse).summary())
        assert Path("out/notes.txt").read_text() == "mine"

    def test_refuses_a_damaged_table(self, analyse, here, without_figures):
        expected(analyse).save("out")
        write(min(Path("out/tables").iterdir()), "changed")
        with pytest.raises(sb.InputError, match="missing or damaged"):
            sb.load("out")

    def test_runs_on_a_cluster(self, analyse, client, monkeypatch):
        sent, run = [], cluster.Cluster.run
        monkeypatch.setattr(cluster.Cluster, "run", lambda *x: sent.extend(x[1]) or run(*x))
        assert analyse(0, cluster=client).summary().equals(expected(analyse).summary())
        assert sent


def test_work_on_people_is_the_same_on_processes(monkeypatch):
    wanted, pools, start = expected(kinds.ties), [], runner.process_pool
    monkeypatch.setattr(runner, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(runner, "process_pool", lambda n: pools.append(n) or start(n))
    assert_same_tables(kinds.ties(0, workers=2), wanted)
    assert pools == [2]


def test_a_new_analysis_needs_one_line_for_its_command(cli, monkeypatch):
    kinds.plug_in_toys()
    commands = [*command_line.COMMANDS, "analyses.coins.command:coins"]
    monkeypatch.setattr(command_line, "COMMANDS", commands)
    ran = cli("coins", "--workers", 1)
    assert ran.out == f"{expected(kinds.coins)}\n"
    assert "notice: the coins are taken to be fair" in ran.err
    assert_same_tables(sb.load("results/coins"), expected(kinds.coins))


@pytest.mark.parametrize(
    "folder", sorted(FIXTURES.glob("analyses-*/*")), ids=lambda x: f"{x.parent.name}-{x.name}"
)
def test_a_stored_analysis_of_each_format_opens_whole(folder):
    result = sb.load(folder)
    assert type(result).__name__.lower() == folder.name
    for file in folder.glob("*.csv"):
        table, stored = result.table(file.stem), file.read_text("utf-8")
        if folder.parent.name < "analyses-3" and file.stem in TOO_NARROW:
            ends = [TOO_NARROW[file.stem] + end for end in ("_low", "_high")]
            assert table[ends].isna().all(axis=None)
            table[ends] = pd.read_csv(file)[ends]
        assert csv_text(table) == stored
    assert repr(result).count("\n") > 1
    assert result.figures()
    assert result.plot().has_data()
    is_doubted = any("run the analysis again" in notice for notice in result.notices)
    assert is_doubted == (folder.parent.name < "analyses-3")


@pytest.mark.parametrize("version", [2, 4, 5])
def test_stored_ties_give_their_network(version):
    folder = FIXTURES / f"analyses-{version}/ties"
    graph, stored = sb.load(folder).to_networkx(), nx.read_graphml(folder / "ties.graphml")
    assert (list(graph), set(graph.edges)) == (list(stored), set(stored.edges))
    assert graph.edges
    assert ("at a false discovery rate of" in repr(sb.load(folder))) == (version > 2)


def test_an_old_fit_claims_no_clear_lead_and_no_interval_under_a_prior(here):
    manifest = Path(shutil.copytree(FIXTURES / "analyses-2/fit", "old"), "manifest.json")
    assert sb.load("old").table()["alpha_low"].notna().all()
    write(manifest, manifest.read_text().replace('"with_prior": false', '"with_prior": true'))
    fit = sb.load("old")
    assert fit.table().filter(regex="_(low|high)$").isna().all(axis=None)
    assert fit.table()["alpha"].notna().all()
    assert "coverage" not in repr(fit)
    assert "for a player, which is inconclusive" in repr(fit)
    assert fit.figures()


def test_a_loaded_fit_says_where_its_population_is():
    with pytest.raises(sb.InputError, match=r"run the population\.toml in .*fit"):
        sb.load(FIXTURES / "analyses-5/fit").population()


def test_influence_archives_what_it_needs_to_run_again(cli, here, without_figures):
    write("g.csv", "source,target,secret\na,b,x\nb,c,y\n")
    first = cli("influence", "g.csv", "--rounds", 20, "--runs", 4, "--out", "out").out
    Path("g.csv").unlink()
    assert not any(b"secret" in data for data in contents("out/inputs").values())
    again = sb.influence("out/scenario.toml", runs=4, out="out")
    assert f"{again}\n" == first
    assert "was not made by run" in cli("history", "out").err


@pytest.mark.parametrize("rule", ["agreement", {"rule": "popularity", "every": 2}])
def test_the_influence_in_a_null_model_runs_again_from_its_folder(rule, here, without_figures):
    condition = {"name": "a", "policy": "target-ucb", "rewiring": rule}
    condition["network"] = {"kind": "random-out", "agents": 6, "watch": 2}
    scenario = {"rounds": 60, "bandit": {"arms": 3}, "condition": [condition]}
    first = sb.influence(scenario, condition="a, null model", runs=4, out="out")
    assert repr(sb.influence("out/scenario.toml", runs=4, out="out")) == repr(first)
    assert not sb.influence(scenario, runs=4).summary().equals(first.summary())


@pytest.mark.parametrize(
    ("arguments", "more", "said"),
    [
        ((kinds.SCENARIO, "out"), {}, "any folder as out="),
        ((nx.path_graph(3),), {}, "give a bandit and a policy too"),
        ((kinds.SCENARIO,), {"weight": "w"}, "set weight in the scenario"),
        ((kinds.SCENARIO,), {"condition": "lop"}, "unknown condition"),
    ],
)
def test_influence_refuses_a_mix_of_its_two_forms(arguments, more, said):
    with pytest.raises(sb.InputError, match=said):
        sb.influence(*arguments, **more)
