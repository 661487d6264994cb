"""The policies of Zollman and of Toyokawa and others, and the bundled results beside references."""

from math import exp

import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import net, shared, whole

OBSERVATION = {
    (1, 0, 0): 17.5,
    (0.25, 0, 0): 22.8,
    (1, 0, 20): 20.1,
    (1, 0.02, 0): 43.2,
    (1, 0.1, 0): 74.2,
    (0.5, 0.05, 5): 56.9,
}


@pytest.mark.parametrize(("credence", "arm"), [(0.30, 0), (0.31, 1)])
def test_zollman_weighs_its_own_and_its_neighbours_tosses(credence, arm):
    # 4 and 7 successes of 10 give odds of 1.5², which outweigh a credence above 1 / 3.25.
    learner = sb.Learner(sb.Zollman(e=0.1, trials=10, credence=credence), 2)
    learner.update(1, 0.4)
    learner.observe([1, 0], [0.7, 1.0])
    assert learner.choose() == arm


def test_zollman_says_when_its_beliefs_do_not_fit_the_arms():
    def notices(trials):
        bandit = sb.Binomial([0.5, 0.501], trials=trials)
        return sb.simulate(net("loop", 3), bandit, sb.Zollman(), rounds=1, runs=1).notices

    assert notices(1000) == []
    assert "do not fit these arms" in notices(100)[0]
    with pytest.raises(sb.InputError, match="between two arms, and there are 3"):
        sb.simulate(None, sb.Bernoulli(arms=3), sb.Zollman())


def test_toyokawa_chooses_with_the_chances_worked_out_by_hand():
    policy, choices = sb.Toyokawa(sigma=0.4, theta=2, alpha=0.5, beta=-1, epsilon=35), []
    for seed in range(3000):
        learner = sb.Learner(policy, 2, seed=seed)
        for arm, reward in ((0, 4.0), (1, -2.0)):  # Q goes to (2, 2), and then to (2, 0)
            learner.update(arm, reward)
            learner.observe([1, 0])
        choices.append(learner.choose())
    alone, copying = 1 / (1 + exp(1 * 2)), 2.1**2 / (2.1**2 + 1.1**2)
    assert np.mean(choices) == pytest.approx(0.6 * alone + 0.4 * copying, abs=0.025)


def test_the_table_of_imperfect_sight():
    points = [{"observation": sb.Observation(*sight)} for sight in OBSERVATION]
    condition = {"name": "loop", "policy": "target-ucb", "network": net("loop", 20)}
    result = sb.run({"bandit": {"arms": 10}, "condition": [condition], "sweep": points}, runs=300)
    assert result.summary()["regret"].tolist() == pytest.approx(
        list(OBSERVATION.values()), rel=0.04
    )


# The scenario's own size takes a minute, and is run for the manual. A clique soon settles.
@pytest.mark.parametrize(
    ("kind", "rounds", "runs", "share"),
    [("clique", 300, 4000, 0.898), ("wheel", 3000, 700, 0.957), ("loop", 3000, 700, 0.971)],
)
def test_zollmans_shares(kind, rounds, runs, share):
    bandit = sb.Binomial([0.5, 0.501], trials=1000)
    result = sb.simulate(net(kind, 10), bandit, sb.Zollman(), rounds=rounds, runs=runs)
    assert whole(result)["consensus"].item() == pytest.approx(share, abs=0.02)


def test_toyokawas_twelve_curves():
    theirs = pd.read_csv(shared("data/toyokawa2019/simulated.csv"))
    names = [f"theta {row.theta:g}, lambda {row[3]:g}" for row in theirs.itertuples()]
    ours = sb.run("toyokawa").curves().set_index(["condition", "network.agents", "round"])
    ours = ours.loc[list(zip(names, theirs["agents"], theirs["round"], strict=True))]
    assert len(ours) == 12 * 90
    assert np.abs(ours["best_arm_share"].to_numpy() - theirs["best_arm_share"]).max() < 0.03
