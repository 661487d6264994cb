import numpy as np
import pytest

import socialbandits as sb
from tests.helpers import both_engines, net, played, whole, write


@both_engines
def test_regret_follows_the_best_arm_of_the_moment(engine):
    changes = [sb.Change(11, means=[0.2, 0.7]), sb.Change(16, arm=0, mean=0.6)]
    bandit = sb.Bernoulli([0.9, 0.5], changes=changes)
    result = sb.simulate(None, bandit, sb.Stubborn(0), rounds=20, runs=2, engine=engine)
    expected = np.cumsum([0] * 10 + [0.5] * 5 + [0.1] * 5)
    assert result.curves()["regret"].tolist() == pytest.approx(expected)
    assert result.agents()["regret"].tolist() == pytest.approx([3, 3])


def test_regret_counts_a_new_arm_from_its_launch_even_if_unknown():
    bandit = sb.Bernoulli([0.5], new_arm=sb.NewArm(0.9, 11, nodes=[0]))
    history = played(net("alone", 2), bandit, sb.UCB(), rounds=20)
    assert history.regret[1] == pytest.approx(10 * 0.4)


@both_engines
def test_first_plays_of_a_new_arm_trace_distance(engine):
    bandit = sb.Bernoulli([0.6, 0.4], new_arm=sb.NewArm(0.1, 10, nodes=[0]))
    history = played(net("chain", 5), bandit, sb.TargetUCB(), engine)
    assert ((history.actions == 2).argmax(axis=0) + 1).tolist() == [10, 11, 12, 13, 14]


def test_rewards_have_their_means_and_differ_between_agents():
    rewards = played(net("alone", 2), sb.Bernoulli([0.3]), sb.UCB(), rounds=20_000).rewards
    assert rewards.mean() == pytest.approx(0.3, abs=0.01)
    assert abs(np.corrcoef(rewards.T)[0, 1]) < 0.03


def test_beta_rewards_have_the_mean_and_variance_asked_for():
    rewards = played(None, sb.Beta([0.3], concentration=9), sb.UCB(), rounds=20_000).rewards
    assert rewards.mean() == pytest.approx(0.3, abs=0.005)
    assert rewards.var() == pytest.approx(0.3 * 0.7 / 10, rel=0.05)


@pytest.mark.parametrize(
    "text",
    [
        "arm,reward\nB,0.25\nA,1\nA,0.5\n",
        "action,payoff\n0,1\n0,0.5\n1,0.25\n",
        "Pilot study\n\nleft;right\n1;0,25\n0,5;\n",
    ],
)
def test_recorded_rewards_are_resampled(here, text):
    bandit = sb.Resampled(path=write("rewards.csv", text))
    assert bandit.means == (0.75, 0.25)
    assert set(played(None, bandit, sb.Stubborn(0)).rewards.ravel()) == {0.5, 1.0}
    assert whole(sb.simulate(None, bandit, sb.Stubborn(1), rounds=10))["regret"].item() == 5


def test_a_spreadsheet_error_is_not_taken_for_a_comment(here):
    with pytest.raises(sb.InputError, match='row 3, column 1: "#DIV/0!"'):
        sb.Resampled(path=write("r.csv", "# a pilot\nleft,right\n#DIV/0!,1\n0,1\n"))


def test_a_recorded_reward_out_of_range_is_located(here):
    with pytest.raises(sb.InputError, match=r'r\.csv: row 3, column 2: "7"'):
        sb.Resampled(path=write("r.csv", "arm,reward\nA,1\nB,7\n"))
