"""`fit` and `ties` as a user types them, and the folders that they write."""

import runpy
import tomllib
from contextlib import closing
from itertools import product
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.analyses.fitting.game_building import EXAMPLE
from socialbandits.lab.database import Lab
from tests.analyses.fitting.helpers import QUICKLY, population_files, recorded
from tests.helpers import ROOT, contents, write
from tests.lab.helpers import drawn

MINE = """\
from dataclasses import dataclass
import socialbandits as sb

@dataclass(frozen=True)
class Mine(sb.Policy):
    pull: float = 0.5
    bic: float = 1.0

    def score(self, mean, watched_last):
        return self.bic * mean + self.pull * watched_last
"""
NAMES = ["=1+1", "<b>$x$</b>", "李", "01"]


@pytest.fixture
def file(here):
    moves = recorded(sb.Conformist(0.7), rounds=40)[0]
    moves = moves.assign(player=moves["player"].map(NAMES.__getitem__), game="$g_<i>$")
    moves.set_axis(["room", "round", "who", "slot", "points"], axis=1).to_csv("x.csv", index=False)
    return "x.csv", "--columns", "player=who,arm=slot,reward=points"


def test_fit_writes_a_population_that_runs_without_the_users_file(cli, file, without_figures):
    write("mine.py", MINE)
    options = "--bounds", "pull=0:2", "--starts", 2, "--out", "out"
    ran = cli("fit", "--policy", "chance", "mine.py:Mine", *file, *options)
    assert "Mine has the lowest BIC" in ran.out
    assert "Mine.bic has no bounds, so it is not fitted" in ran.err
    fits = pd.read_csv("out/fits.csv", dtype={"player": str})
    assert list(fits)[:7] == ["game", "player", "policy", "choices", "log_likelihood", "aic", "bic"]
    assert fits["player"].unique().tolist() == ["'=1+1", *NAMES[1:]]
    assert fits["bic_value"].dropna().tolist() == [1] * 4
    Path("mine.py").unlink()
    traits = sb.run("out/population.toml", runs=1).history(1).traits
    assert sorted(traits["pull"]) == pytest.approx(sorted(fits["pull"].dropna().tolist() * 5))


@pytest.mark.parametrize("bandit", [sb.Beta([0.7, 0.3]), sb.Gaussian([-1, 1], sd=(0.5, 2))])
def test_a_populations_arms_are_like_the_recorded_ones(here, bandit):
    fit = sb.fit(recorded(sb.Chance(), rounds=500, bandit=bandit)[0], "chance")
    arms = tomllib.loads(population_files(fit)["population.toml"].decode())["bandit"]
    assert arms.keys() == bandit.to_table().keys()
    for key in arms.keys() - {"kind", "order"}:
        assert arms[key] == pytest.approx(bandit.to_table()[key], rel=0.15)


def test_a_population_that_cannot_be_written_is_not_left_out_in_silence(cli):
    ran = cli("fit", "--arms", "A", "B", write("x.csv", "arm\nA\nA\n"), "--policy", "chance")
    assert "population.toml is not written, since the arms are not known" in ran.err


def test_other_results_are_not_replaced_without_leave(cli, file, blank_figures):
    arguments = "fit", *file, "--policy", "chance", "--out", "out"
    assert cli(*arguments).code == cli(*arguments).code == 0
    before = contents("out")
    assert "--overwrite" in cli(*arguments, "--seed", 1).err
    assert "--overwrite" in cli("ties", *file, "--out", "out").err
    assert contents("out") == before


@pytest.mark.filterwarnings("ignore:Glyph")
def test_ties_exports_its_network_and_users_text_stays_text(cli, file):
    ran = cli("ties", *file, "--fdr", 0.5, "--out", "out")
    assert "A cue that both get from outside" in ran.out
    pairs, graph = pd.read_csv("out/ties.csv"), nx.read_graphml("out/ties.graphml")
    assert list(graph) == NAMES
    assert len(graph.edges) == pairs["is_tie"].sum() == len(nx.read_gexf("out/ties.gexf").edges) > 0
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;b&gt;$x$" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fix", "alpha"], "write it as in --fix alpha=0.3"),
        (["--bounds", "beta=3"], "write it as in --bounds beta=0.1:20"),
        (["--fix", "alpha=0.1", "alpha=0.2"], "names alpha twice"),
        (["--directed"], "give one with --graph"),
        (["--policy", "q-lerner"], 'did you mean "q-learner"'),
    ],
)
def test_a_mistyped_option_is_explained(cli, file, options, message):
    assert message in cli("fit", *file, "--policy", "q-learner", *options).err


def test_a_labs_export_is_fitted_as_it_is(cli, here):
    write("lab.sqlite", (ROOT / "tests/fixtures/lab-1.sqlite").read_bytes())
    with closing(Lab(here / "lab.sqlite")) as lab:
        lab.choose(1, 0, 3, "A", 700)
        moves = lab.games[1].table()
    assert cli("lab", "--export", "games").code == 0
    fits = sb.fit(sorted(Path("games").glob("*.csv")), "chance").table()
    theirs = moves.query("played_by == 'person'").groupby("player").size()
    assert dict(zip(fits["player"].astype(int), fits["choices"], strict=True)) == theirs.to_dict()


def test_a_class_with_an_unused_game_and_a_half_filled_one_gives_a_population(cli, here):
    with closing(Lab(here / "lab.sqlite")) as lab:
        for means in ((0.6, 0.4), (0.6, 0.4), (0.1, 0.9), (0.7, 0.2)):
            lab.add_game(drawn(seats=3, rounds=12, means=means))
        lab.choose(2, 0, 1, "A", 700)
        for game, rounds in ((3, 12), (4, 5)):
            for round_, seat in product(range(1, rounds + 1), range(3)):
                lab.choose(game, seat, round_, "AB"[round_ % (seat + 2) == 0], 700)
        lab.choose(4, 1, 6, "B", 700)
    assert cli("lab", "--export", "games").code == 0
    files, policies = sorted(Path("games").glob("*.csv")), ["conformist", "q-learner", "chance"]
    fit = sb.fit(files, policies, **QUICKLY)
    assert "52 choices among 2 arms, by 6 players in 2 games" in repr(fit)
    assert "left out game-1.csv" in fit.notices[0]
    assert any("game-2.csv: left out 1 game" in notice for notice in fit.notices)
    best = pd.concat([pd.read_csv(files[2])["arm"] == "B", pd.read_csv(files[3])["arm"] == "A"])
    shares = fit.table("best_arm").query("policy == 'chance'")
    assert shares["people"] @ shares["choices"] == pytest.approx(best.sum())
    scenario = tomllib.loads(population_files(fit)["population.toml"].decode())
    assert (scenario["bandit"]["means"], scenario["rounds"]) == ([0.1, 0.9], 12)
    assert len(sb.run(scenario, runs=2).summary()) == 3


def test_the_bundled_class_is_what_its_script_makes():
    script = runpy.run_path(str(ROOT / "benchmarks/simulated_class.py"))
    assert script["recording"]() == EXAMPLE.read_text("utf-8")
