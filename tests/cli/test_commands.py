import io
import json
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import COMMAND, SMALL, write


def test_new_writes_a_scenario_that_runs_into_a_whole_folder(cli, here):
    assert cli("new", "study.toml").code == 0
    assert "cannot create study.toml" in cli("new", "study.toml").err
    ran = cli("run", "study.toml", "--runs", 4, "--rounds", 30, "--seed", 5)
    folder = here / "results/study"
    assert ran.code == 0
    assert "loop" in ran.out
    assert "notice" not in ran.out
    header = (folder / "summary.csv").read_text("utf-8").splitlines()[0]
    assert header.startswith("condition,group,agents,runs,regret,sd,ci_low,ci_high,")
    assert (folder / "curves.csv").read_text("utf-8").startswith("condition,group,round,regret,sd")
    agents = pd.read_parquet(folder / "agents.parquet")
    assert len(agents) == 4 * 21
    assert {"run", "label", "degree", "regret", "favourite_arm"} <= set(agents)
    for name, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert (folder / f"regret.{name}").read_bytes().startswith(start)
    assert json.loads((folder / "manifest.json").read_text("utf-8"))["format_version"] == 5
    assert sb.run(folder / "scenario.toml").summary().equals(sb.load(folder).summary())

    plays = pd.read_csv(io.StringIO(cli("history", folder, "--condition", "loop").out))
    assert plays.query("round == 30")["regret"].mean() == pytest.approx(
        sb.load(folder).summary()["worst"][1]
    )
    assert cli("history", folder, "--condition", 1, "--out", "worst.gexf").code == 0
    assert set(dict(nx.read_gexf("worst.gexf").nodes(data="followers")).values()) == {2}
    assert "exists" in cli("history", folder, "--condition", 1, "--out", "worst.gexf").err


def test_list_shows_scenarios_and_what_policies_see(cli):
    lines = {line.split()[0]: line for line in cli("list").out.splitlines() if line}
    assert {"topologies", "group-size", "target-ucb"} <= set(lines)
    assert "actions, rewards" in lines["pooled-ucb"]


def test_a_graph_file_replaces_the_networks(cli, here, without_figures):
    write("g.txt", "a b\nb c\n")
    assert cli("run", write("study.toml", SMALL), "--graph", "g.txt").code == 0
    assert sb.load("results/study").summary()["agents"].tolist() == [1, 3]
    facts = json.loads(cli("graph", "g.txt", "--json", "--directed").out)
    assert [facts[key] for key in ("nodes", "edges", "directed", "watch_nobody")] == [3, 2, True, 1]


def test_a_dry_run_estimates_and_writes_nothing(cli, here):
    ran = cli("run", write("study.toml", SMALL), "--dry-run")
    assert "2,160" in ran.out
    assert "GB" in ran.out
    assert not (here / "results").exists()


def test_influence_of_a_graph_file(cli, here, only_png):
    ran = cli("influence", write("g.csv", "Source,Target\nhub,a\nhub,b\nhub,c\n"), "--runs", 30)
    assert ran.out.splitlines()[2].startswith("hub")
    assert len(pd.read_csv("results/g-influence/influence.csv")) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="it needs an address-space cap")
def test_what_cannot_fit_in_memory_is_refused_under_a_2_gb_cap(here):
    import resource

    write(
        "study.toml",
        SMALL.replace("agents = 5", "agents = 9000000").replace("arms = 3", "arms = 50"),
    )
    done = subprocess.run(
        [*COMMAND, "run", "study.toml"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2),
        timeout=60,
    )
    assert done.returncode == 1
    assert done.stderr.startswith(b"error: study.toml")
    assert b"GB of memory" in done.stderr


def test_check_says_whether_the_engines_agree(cli):
    assert cli("check", "ucb", "--arms", 2).out.startswith("Both engines agree on ucb")
    uncompilable = """\
import socialbandits as sb
class Mine(sb.Policy):
    def score(self, mean):
        return float(f"{mean}")
"""
    ran = cli("check", f"{write('mine.py', uncompilable)}:Mine")
    assert (ran.code, ran.out) == (1, "")
    assert "cannot be compiled" in ran.err
