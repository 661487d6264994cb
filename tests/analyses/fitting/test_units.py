"""No fit depends on the unit of reward, and no comparison takes lapses for copying."""

import tomllib
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.analyses.fitting.candidates import candidates_of
from socialbandits.migrations.rules import as_it_was_played
from socialbandits.world.soft_policies import soft_class
from tests.analyses.fitting.helpers import QUICKLY, THREE_ARMS, population_files, recorded, table
from tests.analyses.fitting.test_likelihood import FITTABLE
from tests.helpers import condition_of

POINTS = sb.Gaussian([0.6, 0.5, 0.3], sd=0.1)


@dataclass(frozen=True)
class Own(sb.Policy):
    beta: float = 3.0
    fit_bounds: ClassVar = {"beta": (0, 30)}

    def probability(self, mean, arm, arms):
        return sb.softmax(mean, self.beta, arm, arms)


class Declared(Own):
    reward_powers: ClassVar = {"beta": -1}


def times(moves, factor):
    return moves.assign(reward=moves["reward"].abs() * factor)


@pytest.mark.parametrize("bandit", [THREE_ARMS, POINTS])
def test_the_unit_changes_no_likelihood_and_no_verdict(bandit):
    moves = recorded(sb.Conformist(), seats=2, rounds=25, bandit=bandit)[0]
    fits = [
        sb.fit(times(moves, k), [*FITTABLE, Declared], starts=1, workers=1) for k in (1, 0.01, 100)
    ]
    for fit in fits[1:]:
        for name in ("log_likelihood", "held_out"):
            assert fit.table()[name].tolist() == pytest.approx(fits[0].table()[name], abs=1e-6)
        assert fit.summary()["policy"].equals(fits[0].summary()["policy"])


@pytest.mark.parametrize("kind", [kind for kind in FITTABLE if kind != "kl-ucb"])
def test_estimates_are_in_the_recordings_own_unit(kind):
    moves = times(recorded(sb.Conformist(), seats=2, rounds=25, bandit=POINTS)[0], 37)
    recording = sb.read_recording(moves)
    row = sb.fit(recording, kind, starts=1).table().iloc[0]
    (candidate,), _ = candidates_of(kind, {}, {})
    policy = candidate.at([row[name] for name in candidate.free])
    assert recording.log_likelihood(policy, 0) == pytest.approx(row["log_likelihood"], abs=1e-6)


def test_what_the_user_fixes_or_bounds_is_in_that_unit_too():
    moves = times(recorded(sb.QLearner(), seats=1)[0], 0.01)
    policies = {"held": sb.QLearner(), "low": sb.QLearner()}
    fit = sb.fit(moves, policies, fixed={"held.beta": 600}, bounds={"low.beta": (1, 20)})
    held, low = fit.table().itertuples()
    assert (held.beta, low.beta) == pytest.approx((600, 20))
    by_hand = sb.read_recording(moves).log_likelihood(sb.QLearner(held.alpha, 600), 0)
    assert held.log_likelihood == pytest.approx(by_hand)


def test_equal_means_stay_tied_when_rewards_are_rescaled():
    recording = sb.read_recording(table("1 a A 10, 2 a B 20, 3 a A 30, 4 a B 7"))
    row = sb.fit(recording, "epsilon-greedy", fixed={"epsilon": 0.2, "lapse": 0}).table().iloc[0]
    assert row["log_likelihood"] == pytest.approx(np.log(0.5 * 1 * 0.1 * 0.5))


@dataclass(frozen=True)
class Aspiring(sb.QLearner):
    def learn(self, memory, arm, reward):
        memory[arm] += self.alpha * (reward - 50 - memory[arm])


@pytest.mark.parametrize("how", [{"reward_scale": 1}, {"bounds": {"beta": (0.001, 0.5)}}])
@pytest.mark.parametrize("owner", [Own, Aspiring])
def test_a_policy_that_may_hold_amounts_of_its_own_is_not_rescaled(owner, how):
    moves = times(recorded(sb.QLearner(), seats=1)[0], 100)
    with pytest.raises(sb.InputError, match=r"For which unit(.|\n)*--reward-scale 0.01\)"):
        sb.fit(moves, owner())
    row = sb.fit(moves, owner(), **how).table().iloc[0]
    policy = owner(**{each.name: row[each.name] for each in owner.parameters()})
    by_hand = sb.read_recording(moves).log_likelihood(policy, 0)
    assert row["log_likelihood"] == pytest.approx(by_hand)


def test_means_may_be_the_chances_of_a_win_or_amounts():
    moves = times(recorded(sb.Chance())[0], 100)
    for means in ([0.6, 0.5, 0.3], [60, 50, 30]):
        files = population_files(sb.fit(moves, "chance", means=means))
        arms = tomllib.loads(files["population.toml"].decode())["bandit"]
        assert (arms["kind"], arms["means"]) == ("bernoulli", pytest.approx([0.6, 0.5, 0.3]))


def test_lapses_go_on_after_an_opening_but_not_in_a_run_that_was_stored_without():
    class Opens(sb.QLearner):
        opening = True

    soft = soft_class(Opens)(alpha=1, beta=50, lapse=0.2)
    recording = sb.read_recording(table("1 a A 1, 2 a B 0, 3 a B 0"))
    assert recording.log_likelihood(soft, "a") == pytest.approx(np.log(0.5 * 0.9 * 0.1))
    condition = condition_of(None, THREE_ARMS, soft)
    former = as_it_was_played(condition, {"format_version": 3}).setting.policy
    assert recording.log_likelihood(former, "a") == pytest.approx(np.log(0.5 * 0.9) - 50)


def population_of(moves, policy="q-learner"):
    fit = sb.fit(moves, policy, **QUICKLY)
    return fit, tomllib.loads(population_files(fit)["population.toml"].decode())


@pytest.mark.parametrize("win", [0.01, 5])
def test_wins_of_any_size_give_the_same_population_on_bernoulli_arms(win):
    moves = recorded(sb.QLearner())[0]
    (plain, expected), (fit, found) = population_of(moves), population_of(times(moves, win))
    assert found["bandit"]["kind"] == "bernoulli"
    assert found["bandit"]["means"] == pytest.approx(expected["bandit"]["means"])
    assert found["condition"] == expected["condition"]
    assert (fit.table()["beta"] * win).tolist() == pytest.approx(plain.table()["beta"])


def test_wins_and_losses_of_other_amounts_give_arms_that_pay_those():
    arms = sb.WinLoss([2, -2], win=10, loss=-10)
    moves = recorded(sb.QLearner(beta=0.3), bandit=arms)[0]
    assert set(moves["reward"]) == {-10, 10}
    fit, scenario = population_of(moves)
    assert sb.WinLoss.from_table({k: v for k, v in scenario["bandit"].items() if k != "kind"}) == (
        replace(arms, means=tuple(moves.groupby("arm")["reward"].mean()))
    )
    assert scenario["condition"][0]["policy"]["beta"]["values"] == fit.table()["beta"].tolist()


def test_lone_learners_with_lapses_do_not_pass_for_conformists():
    careless = sb.Policy.of_kind("soft-q-learner")(alpha=0.4, beta=15, lapse=0.25)
    moves = recorded(careless, games=4, seats=5, rounds=200)[0]

    def conformists(**options):
        fit = sb.fit(moves, ["conformist", "q-learner"], **QUICKLY, **options)
        return fit.summary().set_index("policy")["best_by_bic"]["conformist"]

    assert conformists(alone=True) == 0
    assert conformists() <= 2 < conformists(fixed={"lapse": 0})
