"""A new module is one class and one line, and the engines know of none by name."""

import re
from typing import NamedTuple

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.world.module import CHOICE, END, Module, Step
from socialbandits.world.modules import MODULES
from tests.helpers import ROOT, net, played, whole


class Streaks(NamedTuple):
    longest: int
    length: np.ndarray


def rest_if_tired(state, world, agents, t):
    for agent in agents:
        world.agents.playing[agent] &= state.length[agent] < state.longest


def count_streaks(state, world, agents, t):
    for agent in agents:
        is_on_arm_0 = world.agents.action[agent] == 0
        state.length[agent] = state.length[agent] + 1 if is_on_arm_0 else 0


class Fatigue(Module):
    """An agent rests for a round after so many plays of arm 0 in a row."""

    key = "fatigue"
    changes_players = True

    @classmethod
    def of(cls, setting):
        return cls(setting) if setting.rules.get(cls.key) else None

    def steps(self):
        return [Step(CHOICE, rest_if_tired), Step(END, count_streaks)]

    def start(self, runs, world):
        return Streaks(self.setting.rules[self.key], np.zeros(runs.membership.size, int))


@pytest.fixture
def fatigue():
    MODULES.append(Fatigue)
    yield
    MODULES.remove(Fatigue)


@pytest.mark.parametrize(
    "others", [{}, {"turnover": 0.05, "rewiring": sb.Rewiring(every=3)}], ids=["alone", "mixed"]
)
def test_both_engines_agree_on_a_new_module(fatigue, others):
    parts = net("random-out", 9), sb.Bernoulli([0.8, 0.3]), sb.TargetUCB()
    compiled, mesa = (played(*parts, e, 60, fatigue=3, **others) for e in ("compiled", "mesa"))
    assert np.array_equal(compiled.actions, mesa.actions)
    assert set(compiled.actions.ravel()) == {-1, 0, 1}


def test_a_new_modules_key_can_be_swept(fatigue):
    condition = {"name": "a", "policy": {"kind": "stubborn", "arm": 0}, "network": net("loop", 3)}
    scenario = {"bandit": {"means": [0, 1]}, "condition": [condition], "sweep": {"fatigue": [1, 3]}}
    summary = whole(sb.run(scenario, rounds=12, runs=2))
    assert summary[["regret", "regret_per_play"]].to_numpy().tolist() == [[6, 1], [9, 1]]


def test_no_engine_asks_for_a_module_by_name():
    asking = re.compile(
        r"world\.modules|\.(new_arm|drifts?|redraw|changes|tastes)\b"
        r"|(if|and|or|not) [\w.]*\.(rewiring|observation|rules)\b"
    )
    package = ROOT / "socialbandits"
    files = [*package.glob("engine/*.py"), *package.glob("model/*.py"), package / "world/stage.py"]
    assert len(files) > 20
    assert [path.name for path in files if asking.search(path.read_text("utf-8"))] == []
