"""The dry run, on a clock that only playing moves, so that the right answer is known."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.running.options import Options
from socialbandits.running.stores import MemoryStore
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation import dry_run, timing
from socialbandits.world.batch import Batch
from tests.helpers import both_engines, net

OPENING, SCORING = 0.01, {"ucb": 0.1, "thompson": 1.0}  # seconds for one run's round


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    now, advance = threading.local(), Batch.advance

    def timed(batch, marks, history=False):
        policy = batch.setting.policy
        is_mesa = hasattr(batch, "_models")
        plays = batch._models[0].agents[0].mind.plays if is_mesa else batch.plays()
        is_opening = policy.opening and not np.all(plays)
        pace = OPENING if is_opening else SCORING.get(policy.kind, 1.0)
        work = (marks[-1] - batch.round) * len(batch.runs.keys)
        now.time = read() + pace * work * (5 if history else 1)
        return advance(batch, marks, history)

    def read():
        return getattr(now, "time", 0.0)

    monkeypatch.setattr(Batch, "advance", timed)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=read))
    monkeypatch.setattr(dry_run, "_seconds_around", lambda _: 0)
    monkeypatch.setattr(dry_run, "_duration", lambda seconds: seconds)


def seconds(policies, bandit, runs=1, workers=1, engine=None, agents=3):
    network = net("clique", agents)
    conditions = [{"name": str(n), "policy": p, "network": network} for n, p in enumerate(policies)]
    study = read_study({"runs": runs, "bandit": bandit, "condition": conditions})
    said = dry_run.estimate(study, MemoryStore(), Options(engine, workers))["time"]
    return pytest.approx(float(said.split()[1]), rel=0.02)


@both_engines
@pytest.mark.parametrize("arms", [250, 800])
def test_a_long_opening_is_not_taken_for_the_whole_run(engine, arms):
    expected = arms * OPENING + (1000 - arms) * SCORING["ucb"]
    assert seconds(["ucb"], {"arms": arms}, engine=engine) == expected


def test_a_run_that_ends_soon_after_its_opening_stays_near_its_early_pace(monkeypatch):
    pretend = timing._Trial._pretend

    def slower_when_late(self, plays):
        monkeypatch.setitem(SCORING, "ucb", 2.0 if plays > 1 else 1.0)
        pretend(self, plays)

    monkeypatch.setattr(timing._Trial, "_pretend", slower_when_late)
    early, late = (950 * OPENING + 50 * pace for pace in (1.0, 2.0))
    assert early <= seconds(["ucb"], {"arms": 950}).expected < (3 * early + late) / 4


def test_a_slow_policy_among_many_fast_ones_is_counted():
    policies = [*["ucb"] * 7, "thompson", *["ucb"] * 12]
    assert seconds(policies, {"arms": 2}) == 1000 * (19 * SCORING["ucb"] + SCORING["thompson"])


@pytest.mark.parametrize(("runs", "in_turn"), [(1, 1), (4, 1), (8, 2)])
def test_only_the_cores_that_get_work_count(runs, in_turn):
    assert seconds(["thompson"], {"arms": 2}, runs, workers=4) == 1000 * in_turn


def test_following_a_new_arm_counts_from_its_launch():
    bandit = {"arms": 2, "new_arm": {"mean": 0.9, "round": 500, "count": 1}}
    assert seconds(["thompson"], bandit) == 500 * 1 + 500 * 5


@pytest.mark.parametrize(
    "kind", [k for k, owner in sb.Policy.kinds().items() if not owner.scripted]
)
def test_every_policy_can_play_on_from_pretended_counts(kind):
    condition = {"name": kind, "policy": kind, "network": net("clique", 30)}
    arms = 2 if kind == "zollman" else 4
    study = read_study({"bandit": {"arms": arms}, "condition": [condition]})
    batch = timing.open_batch(study.conditions[0], range(2), "compiled")
    batch.advance(np.array([1]))
    batch.pretend_played(100)
    batch.advance(np.array([5]))
    assert (batch.plays().sum(axis=2) == 100 * arms + 5).all()
