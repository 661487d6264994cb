"""Arms whose `pay` does not average their means are refused, and no others."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.study.simulation import pay_audit
from socialbandits.study.simulation import play as runner
from socialbandits.world.pay_audit import Audit, check_pay
from tests.helpers import both_engines, net, write

MEANS, LOOP, REFUSED = [0.6, 0.4], net("loop", 3), "does not pay its means"
TINY = {"rounds": 1, "runs": 1}
TRAITS = {"quality": sb.Draw("uniform")}


@dataclass(frozen=True)
class Coin(sb.Bandit):
    """From round `since`, it wins with the chance `slope` · mean + `shift`."""

    slope: float = 1.0
    shift: float = 0.0
    since: int = 1
    reward_range = (0, 1)

    def pay(self, true_mean, t, key):
        chance = self.slope * true_mean + self.shift if t >= self.since else true_mean
        return 1.0 * (sb.uniform(key) < chance)


@dataclass(frozen=True)
class Personal(sb.Bandit):
    bias: float = 0.0
    lasts: int = 10**9

    def pay(self, true_mean, plays, quality):
        return true_mean * (plays < self.lasts) + self.bias * (quality - 0.5)


WRONG = {
    "mirrored": (Coin(arms=3, slope=-1, shift=1), TINY),
    "trait": (Personal(MEANS, bias=0.2), TINY),
    "late": (Coin(MEANS, slope=0.5, since=90), {"rounds": 100, "runs": 1}),
    "scaled": (Coin(MEANS, slope=0.95), {}),
    "shifted": (Coin(MEANS, shift=0.02), {}),
    "worn out": (Personal(MEANS, lasts=800), {}),  # which play at random never reaches
    "redrawn": (Coin(arms=2, redraw=1, slope=0, shift=0.5), {}),
    "changed": (Coin([0.5, 0.5], changes=[sb.Change(990, MEANS)], slope=0, shift=0.5), {}),
    "new arm": (Coin([0.5], new_arm=sb.NewArm(0.6, 500, count=1), slope=0, shift=0.5), {}),
    "long": (Coin(MEANS, slope=0.5, since=1_100_000), {"rounds": 1_200_000}),
}


@pytest.mark.parametrize(
    ("name", "engine"),
    [*((name, "compiled") for name in WRONG), ("mirrored", "mesa"), ("late", "mesa")],
)
def test_arms_that_do_not_pay_their_means_are_refused(name, engine):
    bandit, size = WRONG[name]
    with pytest.raises(sb.InputError, match=REFUSED):
        sb.simulate(LOOP, bandit, sb.Stubborn(0), traits=TRAITS, engine=engine, **size)


def test_the_refusal_names_the_arm_its_pay_its_mean_and_the_fix():
    said = (
        r'"Personal" .* arm 1 paid 0 on average over [\d,]+ plays, and its stated mean is 0.4\. '
        r".* equal true_mean .* need a reward_range"
    )
    with pytest.raises(sb.InputError, match=said):
        sb.simulate(LOOP, Personal([0, 0.4], lasts=0), sb.Stubborn(0), traits=TRAITS, **TINY)


HALF = """
import socialbandits as sb
class Half(sb.Bandit):
    def pay(self, true_mean):
        return true_mean / 2
"""
SCENARIO = """
rounds = 2
bandit = { kind = "arms.py:Half", means = [0.6, 0.4] }
condition = [{ name = "a", policy = "ucb", network = { kind = "loop", agents = 3 } }]
"""


def test_other_studies_refuse_them_too(here):
    write("arms.py", HALF), write("s.toml", SCENARIO)
    for study in (sb.run, sb.worlds):
        with pytest.raises(sb.InputError, match=REFUSED):
            study("s.toml")
    with pytest.raises(sb.InputError, match=REFUSED):
        sb.influence(LOOP, Coin(MEANS, slope=0.5), sb.UCB(), rounds=5)
    with pytest.raises(sb.InputError, match=REFUSED):
        sb.simulate(LOOP, Coin(MEANS, slope=0), sb.UCB(), agent_class=sb.BanditAgent, **TINY)


def test_a_stored_run_still_plays(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(runner, "audit_pay", lambda *_: None)
        result = sb.simulate(None, Coin(MEANS, slope=0), sb.Stubborn(1), rounds=5, runs=1)
    for engine in ("compiled", "mesa"):
        assert result.history(engine=engine).regret.item() == pytest.approx(1)


def test_right_arms_pass_beside_a_player_who_is_paid_as_recorded(here):
    rows = "".join(f"{t},{t % 2},5\n" for t in range(1, 21))
    replay = sb.Replay(write("plays.csv", "round,arm,reward\n" + rows))
    result = sb.simulate(LOOP, Personal([1 / 3, 0.1]), replay, traits=TRAITS, rounds=20, runs=1)
    assert set(result.curves()["reward"]) == {5}


@both_engines
def test_right_arms_pass_while_their_means_move(engine, monkeypatch):
    monkeypatch.setitem(pay_audit._DECISIONS, "mesa", 3000)
    changes, new_arm = [sb.Change(50, arm=0, mean=1)], sb.NewArm(0.9, 20, count=1)
    bandit = Coin(arms=3, drift=0.05, redraw=0.01, changes=changes, new_arm=new_arm)
    result = sb.simulate(LOOP, bandit, sb.UCB(), rounds=100, runs=1, engine=engine)
    assert result.runs()["regret"].item() > 0


def audit_of(rewards, ends):
    """Of one arm with mean 1."""
    audit = Audit(type("Own", (Coin,), {"reward_range": ends})([1]))
    audit.begin(1, rewards.shape[1], {})
    for t, row in enumerate(rewards, 1):
        arms = np.zeros((1, 1, len(row)), int)
        audit.see(t, arms, row[None, None], np.ones(arms.shape))
    return audit


@pytest.mark.parametrize(
    ("draw", "ends"),
    [
        (lambda rng, size: 1e6 * (rng.random(size) < 1e-6), (0, 1e6)),
        (lambda rng, size: 1e3 * (rng.random(size) < 1e-3), (-inf, inf)),
        (lambda rng, size: rng.lognormal(-4.5, 3, size), (0, inf)),
        (lambda rng, size: (1 + rng.pareto(1.1, size)) / 11, (-inf, inf)),
        (lambda rng, size: 2 - (1 + rng.pareto(1.1, size)) / 11, (-inf, inf)),
    ],
    ids=["jackpot", "lottery", "lognormal", "pareto", "losses"],
)
def test_rare_prizes_and_heavy_tails_raise_no_alarm(draw, ends):
    rng = np.random.default_rng(0)
    for _ in range(10):
        audit_of(draw(rng, (4, 5000)), ends).check()


def test_errors_that_cancel_over_agents_are_found_from_each_ones_past():
    rewards = np.random.default_rng(0).normal(1 + np.resize([-0.5, 0.5], 2000), size=(20, 2000))
    with pytest.raises(sb.InputError, match="whom it had overpaid before"):
        audit_of(rewards, (-inf, inf)).check()


def test_the_probe_refuses_wrong_arms_and_is_silent_on_a_hook_that_fails():
    class Failing(sb.Bandit):
        def pay(self, plays):
            return 1 / plays

    traits = [{"quality": 0.0}, {"quality": 1.0}]
    for bandit in (Coin(MEANS), Personal(MEANS), Failing(MEANS)):
        check_pay(bandit, MEANS, traits)
    for bandit in (Coin(MEANS, slope=-1, shift=1), Personal(MEANS, bias=0.2)):
        with pytest.raises(sb.InputError, match=REFUSED):
            check_pay(bandit, MEANS, traits)


def test_a_model_that_is_built_by_hand_refuses_them():
    class Half(sb.Bandit):
        def pay(self, true_mean):
            return true_mean / 2

    parts = {"kind": "loop", "agents": 3}, sb.Bernoulli(MEANS), sb.UCB()
    with pytest.raises(sb.InputError, match="does not pay its means"):
        sb.SocialBanditModel(*parts).bandit = Half(MEANS)
    with pytest.raises(sb.InputError, match="does not pay its means"):
        sb.SocialBanditModel(parts[0], Half(MEANS), parts[2]).step()
