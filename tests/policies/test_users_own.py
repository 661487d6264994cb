import math
import os
import random
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.core.fingerprints import fingerprint
from tests.helpers import COMMAND_WITHOUT_PAGE, TWO_ARMS, both_engines, net, played, whole, write

FILE = """\
import socialbandits as sb

def favourite():
    return {arm}

class Mine(sb.Policy):
    opening = False

    def score(self, arm):
        return 1.0 if arm == favourite() else 0.0
"""
SCENARIO = """\
rounds = 10
runs = 2
bandit = { means = [0.75, 0.25] }
condition = [{ name = "mine", policy = "mine.py:Mine" }]
"""


def jitter(key):
    return sb.normal(sb.fold(key, 1))


@dataclass(frozen=True)
class Forgetful(sb.Policy):
    rate: float = 0.1
    biases: tuple[float, ...] = (0.0, 0.1, 0.0, 0.2)
    slots_per_arm = 1

    def score(self, memory, arm, watched_last, key):
        return memory[arm] + self.biases[arm] + 0.1 * watched_last + 0.2 * jitter(key)

    def learn(self, memory, arm, reward):
        memory[arm] += self.rate * (reward - memory[arm])


class Wordy(sb.Policy):
    def score(self, mean):
        import json

        return json.loads(json.dumps(mean))


def test_a_policy_with_state_helpers_and_draws_compiles_and_agrees():
    assert sb.check_policy(Forgetful()), sb.check_policy(Forgetful())


def test_a_users_rule_compiles_and_agrees():
    class Focused(sb.Rule):
        def worth(self, their_plays, t):
            return max(their_plays) / t

    assert sb.check_policy(Focused())


def test_the_check_notices_when_the_engines_disagree():
    class Overflowing(sb.Policy):
        def score(self, key):
            return float(key * key % 1000)

    found = sb.check_policy(Overflowing())
    assert not found
    assert "disagree" in str(found)


def test_what_numba_cannot_compile_runs_on_mesa_with_the_reason():
    with pytest.warns(sb.Notice, match='"Wordy" cannot be compiled .*IMPORT_NAME.* Mesa'):
        result = sb.simulate(None, TWO_ARMS, Wordy(), rounds=20, runs=2)
    greedy = sb.simulate(None, TWO_ARMS, sb.EpsilonGreedy(0), rounds=20, runs=2)
    assert whole(result)["regret"].item() == whole(greedy)["regret"].item()
    with pytest.raises(sb.InputError, match="cannot be compiled"):
        sb.simulate(None, TWO_ARMS, Wordy(), engine="compiled")


def test_editing_a_policy_file_changes_the_next_result(here):
    write("study.toml", SCENARIO)
    for arm, regret in [(0, 0), (1, 5), (0, 0)]:
        os.utime(write("mine.py", FILE.format(arm=arm)), (1, 1))
        assert whole(sb.run("study.toml", engine="compiled"))["regret"].item() == regret
    write("mine.py", FILE.format(arm=1))
    subprocess.run([*COMMAND_WITHOUT_PAGE, "run", "study.toml"], check=True, capture_output=True)
    assert whole(sb.load("results/study"))["regret"].item() == 5


LIKED = 0


def test_changing_a_global_in_a_notebook_changes_the_next_result(monkeypatch):
    class Liker(sb.Policy):
        opening = False

        def choose(self):
            return LIKED

    assert not played(None, TWO_ARMS, Liker()).actions.any()
    monkeypatch.setitem(globals(), "LIKED", 1)
    assert played(None, TWO_ARMS, Liker()).actions.all()


class Undefined(sb.Policy):
    def score(self, t, arm):
        return math.nan if t == 7 and arm == 0 else float(arm)


class Astray(sb.Policy):
    def choose(self, t):
        return 2 if t == 7 else 0


class Overreaching(sb.Policy):
    slots = 1

    def score(self, memory, t):
        return memory[t // 7]


@both_engines
@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        (Undefined(), "returned NaN"),
        (Astray(), "chose arm 2"),
        (Overreaching(), "raised IndexError"),
    ],
)
def test_a_faulty_policy_is_named_with_the_round(policy, problem, engine):
    with pytest.raises(sb.InputError, match=f'policy "{policy.kind}" {problem}.* in round 7$'):
        sb.simulate(net("loop", 4), TWO_ARMS, policy, rounds=10, runs=4, engine=engine)


class Misspelt(sb.Policy):
    def score(self, meen):
        return meen


class Unseeded(sb.Policy):
    def score(self):
        return random.random()


class UnseededNumpy(sb.Policy):
    def score(self):
        return np.random.default_rng().random()


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Misspelt(), 'did you mean "mean"'),
        (Unseeded(), "global random generator"),
        (UnseededNumpy(), "global random generator"),
        (sb.Policy(), "score and choose"),
        (sb.UCB, r"write UCB\(\)"),
    ],
)
def test_a_malformed_policy_is_refused_before_any_work(policy, message):
    with pytest.raises(sb.InputError, match=message):
        sb.simulate(None, TWO_ARMS, policy)


def test_a_private_method_counts_in_a_policys_fingerprint():
    def policy(method):
        return type("Mine", (sb.UCB,), {"_arm": method})()

    assert fingerprint(policy(lambda self: 0).content()) != fingerprint(
        policy(lambda self: 1).content()
    )
