"""A replayed person is paid what they were really paid."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.migrations.rules import as_it_was_built, with_rewards_to_sweep
from socialbandits.policies.scripted import with_drawn_rewards
from socialbandits.scenario.parse import parse
from tests.helpers import ROOT, TWO_ARMS, both_engines, net, played, write

FIXTURES = ROOT / "tests/fixtures"
FILE = FIXTURES / "one-player.csv"
RECORDED = pd.read_csv(FILE, nrows=30)["reward"].tolist()


def beside_a_learner(person, bandit=TWO_ARMS, engine="compiled", **how):
    groups = [sb.Group("person", person, nodes=[0])]
    return played(net("clique", 2), bandit, sb.TargetUCB(), engine, 30, groups=groups, **how)


@both_engines
def test_the_rewards_are_the_recorded_ones_and_the_actions_are_as_before(engine):
    recorded = beside_a_learner(sb.Replay(FILE), engine=engine)
    drawn = beside_a_learner(with_drawn_rewards(sb.Replay(FILE)), engine=engine)
    assert recorded.rewards[:, 0].tolist() == RECORDED != drawn.rewards[:, 0].tolist()
    assert np.array_equal(recorded.actions, drawn.actions)
    assert np.array_equal(recorded.regret, drawn.regret)
    assert np.array_equal(recorded.rewards[:, 1], drawn.rewards[:, 1])


def test_target_quality_judges_a_person_on_their_own_rewards():
    history, own = (
        beside_a_learner(sb.Replay(FILE)),
        pd.read_csv(FILE, nrows=30).groupby("arm")["reward"],
    )
    theirs = np.bincount(history.actions[:, 1]) / 30
    gain = (theirs - own.size() / 30) @ own.mean()
    assert history.target_quality()["gain"][0] == pytest.approx(gain)
    with pytest.warns(sb.Notice, match="1 replayed player had rewards drawn"):
        unknown = beside_a_learner(with_drawn_rewards(sb.Replay(FILE))).target_quality()
    assert np.isnan(unknown["gain"][0])


@both_engines
def test_only_a_missing_reward_is_drawn(here, engine):
    person = sb.Replay(write("gap.csv", "arm,reward\nA,0.25\nB,\nA,0.5\n"))
    always_wins = sb.Bernoulli([1, 1])
    rewards = played(None, sb.Gaussian([9, 9], sd=0), person, engine, 3).rewards
    assert rewards.ravel().tolist() == [0.25, 9, 0.5]
    assert "lacks 1 reward" in sb.simulate(None, always_wins, person, rounds=3, runs=1).notices[0]


def test_rewards_that_the_arms_could_not_pay_are_drawn_with_a_notice(here):
    person = sb.Replay(write("points.csv", "arm,reward\nA,30\nB,-5\n"))
    result = sb.simulate(None, sb.Bernoulli([1, 1]), person, rounds=2, runs=1)
    assert result.history().rewards.ravel().tolist() == [1, 1]
    assert any("the rewards are drawn" in notice for notice in result.notices)


@pytest.mark.parametrize("version", [2, 4])
def test_only_a_stored_scenario_may_ask_for_drawn_rewards(version):
    policy = {"kind": "replay", "path": FILE.name, "rewards": "drawn"}
    group = {"name": "person", "nodes": [0], "policy": policy}
    condition = {"name": "pair", "policy": "ucb", "network": net("clique", 2), "group": [group]}
    scenario = {"rounds": 30, "bandit": {"means": [0.6, 0.4]}, "condition": [condition]}
    with pytest.raises(sb.InputError, match="rewards"):
        parse(scenario, "study", FIXTURES)
    migrate = partial(as_it_was_built, manifest={"format_version": version})
    (stored,) = parse(scenario, "study", FIXTURES, migrate=migrate).conditions
    person = stored.setting.policies[0]
    assert (person.script, person.script_rewards) == (sb.Replay(FILE).script, ())


def test_a_stored_sweep_may_ask_for_drawn_rewards():
    alone = {"name": "alone", "policy": {"kind": "replay", "path": FILE.name}}
    scenario = {"rounds": 30, "bandit": {"means": [0.6, 0.4]}, "condition": [alone]}
    scenario["sweep"] = [{"policy.rewards": "drawn"}, {"seed": 1}]
    migrate = partial(as_it_was_built, manifest={"format_version": 2})
    points = parse(with_rewards_to_sweep(scenario), "study", FIXTURES, migrate=migrate).conditions
    assert [list(each.setting.policy.script_rewards)[:30] for each in points] == [[], RECORDED]


def test_a_run_stored_with_drawn_rewards_plays_again_as_it_was(here, without_figures):
    stored = sb.load(FIXTURES / "result-2-replay")
    wins = [stored.history(0, run).rewards.sum(axis=0).tolist() for run in range(3)]
    assert wins == [[16, 14], [21, 13], [17, 15]]  # as version 1.5 played them
    sb.run(FIXTURES / "result-2-replay/scenario.toml", "again")
    assert sb.load("again").history(0, 1).rewards[:, 0].tolist() == RECORDED
