"""What users' scripts and stored results rely on. To add to the surface, add its lines."""

import inspect
import shutil
from contextlib import closing

import pytest
import typer

import socialbandits as sb
from socialbandits.cli import app
from socialbandits.lab.database import Lab
from socialbandits.networks import Network
from socialbandits.scenario import parse
from socialbandits.scenario.bundled import bundled
from socialbandits.scenario.study import FigureStyle
from socialbandits.world.arms import Bandit
from socialbandits.world.inputs import POLICY_HOOKS, offered_to
from tests.helpers import ROOT

FIXTURES = ROOT / "tests/fixtures"
RETURNED_ONLY = ("Result", "History", "Influence", "Graph")
WITH_METHODS = ("Result", "History", "Influence", "Learner", "SocialBanditModel", "BanditAgent")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def surface():
    for name in sb.__all__:
        value = getattr(sb, name)
        plain = name in (*RETURNED_ONLY, "InputError", "Notice")
        yield name + ("" if plain else signature(value))
        for member in vars(value) if name in WITH_METHODS else ():
            if not member.startswith("_") and member != "observables":  # Mesa adds that
                method = getattr(value, member)
                yield f"{name}.{member}" + (
                    signature(method) if callable(method) and inspect.isroutine(method) else ""
                )
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"socialbandits {name} {flag}" for each in command.params for flag in each.opts)
    for family in (sb.Policy, Network, Bandit, sb.Rule):
        for kind, owner in family.kinds().items():
            names = " ".join(each.name for each in owner.parameters())
            yield f"{family.role} {kind}: {names}".strip()
    yield from (f"key {key}" for key in parse._TOP_KEYS)
    yield from (f"key condition.{key}" for key in parse._CONDITION_KEYS)
    yield from (f"key figure.{each.name}" for each in FigureStyle.parameters())
    yield from (f"scenario {name}" for name in bundled())
    yield from (f"{hook}: {' '.join(offered_to(hook))}" for hook in (*POLICY_HOOKS, "worth"))


def test_the_public_surface_is_as_pinned():
    assert sorted(surface()) == (ROOT / "tests/surface.txt").read_text("utf-8").splitlines()


def test_a_result_folder_of_format_1_opens_whole():
    result = sb.load(FIXTURES / "result-1")
    assert result.summary()["regret"][0] == pytest.approx(4.56707188)
    assert len(result.agents()) == 3 * (1 + 6 + 6)
    assert len(result.table("adoption")) > 0
    assert result.history("moving", 2).actions.shape == (30, 6)
    for figure in result.figures().values():
        figure.draw_without_rendering()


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
