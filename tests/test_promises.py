"""What users' scripts and stored results rely on. To add to the surface, add its lines."""

import inspect
import json
import re
import shutil
import sys
import tomllib
from contextlib import closing
from importlib.metadata import packages_distributions
from itertools import chain

import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.cli import command_line
from socialbandits.core.introspection import is_ours
from socialbandits.lab.database import Lab
from socialbandits.networks import Network
from socialbandits.scenario import parse
from socialbandits.scenario.bundled import bundled
from socialbandits.scenario.study import FigureStyle
from socialbandits.world.bandit import Bandit
from socialbandits.world.hook_inputs import HOOKS, offered_to
from tests.helpers import ROOT, contents, write

FIXTURES = ROOT / "tests/fixtures"
OF_FITTING = ("Recording", "Fit", "Ties")
RETURNED_ONLY = ("Result", "History", "Influence", "Worlds", "Graph", "Run", *OF_FITTING)
WITH_METHODS = (
    "Result",
    "History",
    "Influence",
    "Worlds",
    "Learner",
    "SocialBanditModel",
    "BanditAgent",
    "Run",
    *OF_FITTING,
)


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def surface():
    for name in sb.__all__:
        value = getattr(sb, name)
        plain = name in (*RETURNED_ONLY, "InputError") or name.endswith("Notice")
        yield name + ("" if plain else signature(value))
        # What Mesa's classes give is Mesa's to promise.
        owners = [x for x in value.__mro__ if is_ours(x)] if name in WITH_METHODS else []
        members = {member for owner in owners for member in vars(owner)}
        for member in members:
            if not member.startswith("_") and member != "observables":  # Mesa adds that
                method = getattr(value, member)
                yield f"{name}.{member}" + (
                    signature(method) if callable(method) and inspect.isroutine(method) else ""
                )
    app = command_line()
    for name in (name for name in app if not name.startswith("-")):
        options = app[name].assemble_argument_collection(default_parameter=app.default_parameter)
        flags = (flag for each in options for flag in each.names if flag.startswith("--"))
        yield from (f"socialbandits {name} {flag}" for flag in flags)
    for family in (sb.Policy, Network, Bandit, sb.Rule):
        for kind, owner in family.kinds().items():
            names = " ".join(each.name for each in owner.parameters())
            yield f"{family.role} {kind}: {names}".strip()
    yield from (f"key {key}" for key in parse._TOP_KEYS)
    yield from (f"key condition.{key}" for key in parse._CONDITION_KEYS)
    yield from (f"key figure.{each.name}" for each in FigureStyle.parameters())
    yield from (f"scenario {name}" for name in bundled())
    yield from (f"{hook}: {' '.join(offered_to(hook))}" for hook in HOOKS)


def test_the_public_surface_is_as_pinned():
    assert sorted(surface()) == (ROOT / "tests/surface.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("version", [1, 2])
def test_a_result_folder_of_each_format_opens_whole(version):
    result = sb.load(FIXTURES / f"result-{version}")
    assert result.summary()["regret"][0] == pytest.approx(4.56707188)
    assert len(result.agents()) == 3 * (1 + 6 + 6)
    assert len(result.table("adoption")) > 0
    for point in range(3):
        assert len(result.history(point, 2).actions) == 30
    for figure in result.figures().values():
        figure.draw_without_rendering()


@pytest.mark.parametrize("name", ["result-2-listed", "result-3", "result-4", "result-5"])
def test_every_run_plays_again_under_the_rules_that_made_it(name):
    """The first has arms tried as listed, untried arms valued at 0, and a delay past the end."""
    result = sb.load(FIXTURES / name)
    for row in result.runs().itertuples():
        assert result.history(row.point, row.run).regret.mean() == pytest.approx(row.regret)
    curves = result.curves().merge(result.summary()[["point", "ci_high"]].dropna()["point"])
    assert len(curves)
    assert (curves["ci_high"] >= curves["regret"]).all()


def test_a_stored_interval_that_may_be_too_narrow_is_withheld():
    with pytest.warns(sb.LockInNotice, match="run its scenario again"):
        result = sb.load(FIXTURES / "result-2-listed")
    summary = result.summary()
    stored = pd.read_parquet(FIXTURES / "result-2-listed/tables/summary.parquet")
    is_warned = stored["warning"] != ""
    assert is_warned[0]
    assert not is_warned.all()
    assert summary["ci_high"].equals(stored["ci_high"].mask(is_warned))
    assert summary[["regret", "ratio"]].equals(stored[["regret", "ratio"]])
    assert summary["ratio_high"].isna().all()  # each is against the first
    assert result.curves().query("point == 0")["ci_high"].isna().all()
    for figure in result.figures().values():
        figure.draw_without_rendering()


def test_every_point_that_the_release_swept_plays_again():
    """Its sweep passed over a condition, handed p from kind to kind, and shared null models."""
    result = sb.load(FIXTURES / "result-1-swept")
    assert result.summary().query("condition == 'dense'")["network.p"].isna().all()
    last_runs = result.runs().groupby("point").last()
    assert len(last_runs) == 12
    for point, row in last_runs.iterrows():
        assert result.history(point, row["run"]).regret.mean() == pytest.approx(row["regret"])


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_folder_of_format_1_is_not_run_in_without_leave(cli, here, without_figures, is_finished):
    shutil.copytree(FIXTURES / "result-1", "old")
    if not is_finished:
        manifest = {"format_version": 1, "plan": {"0" * 24: 3}, "files": [], "complete": False}
        shutil.rmtree("old"), write("old/manifest.json", json.dumps(manifest))
    before, scenario = contents("old"), FIXTURES / "result-1/scenario.toml"
    assert "cannot go on from; use another folder" in cli("run", scenario, "--out", "old").err
    assert contents("old") == before
    assert cli("run", scenario, "--out", "old", "--overwrite").code == 0
    assert sb.load("old").summary()["regret"][0] == pytest.approx(4.56707188)


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (project["optional-dependencies"][name] for name in ("cluster", "dashboard", "lab"))
    declared = {re.match(r"[\w-]+", each)[0] for each in chain(project["dependencies"], *extras)}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("socialbandits/**/*.py"))
    imported = set(re.findall(r"^ *(?:import|from(?= [\w.]+ import)) (\w+)", source, re.MULTILINE))
    providers = packages_distributions()
    assert "PIL" in imported
    for module in imported - sys.stdlib_module_names - {"socialbandits"}:
        names = {name.lower().replace("_", "-") for name in providers[module]}
        assert names & declared or module == "solara", module  # which solara-ui provides


def test_a_lab_database_of_format_1_opens_and_its_game_goes_on(here):
    with closing(Lab(shutil.copy(FIXTURES / "lab-1.sqlite", here / "lab.sqlite"))) as lab:
        game = lab.games[1]
        assert game.table()["played_by"].value_counts().to_dict() == {
            "person": 3,
            "target-ucb": 2,
            "ucb": 1,
        }
        assert [game.button(move) for move in game.moves[0]] == ["A", "B"]
        lab.choose(1, 0, 3, "A", 700)
        assert game.over


def test_a_lab_database_of_format_2_opens_and_its_game_goes_on(here):
    with closing(Lab(shutil.copy(FIXTURES / "lab-2.sqlite", here / "lab.sqlite"))) as lab:
        game, table = lab.games[1], lab.games[1].table().set_index(["seat_name", "round"])
        assert (game.setup["instructions"], game.is_on_the_clock) == ("I agree.", True)
        assert table.loc["Amber Otter", "window"].tolist() == [1, 2]
        assert table.loc["Blue Falcon", "timed_out"].tolist() == [True, False]
        assert table.loc["Blue Falcon", "played_by"].tolist() == ["ucb", "thompson"]
        assert lab.games[2].archived
        lab.choose(1, 0, 3, "A", 700, "second")
        assert game.over
