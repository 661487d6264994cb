"""One agent's knowledge and choices, in plain Python: the reference for the compiled engine."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from math import isnan, log
from typing import Any

from socialbandits.hooks import RETURNED_NAN, hook_failed, inputs_of, returned_bad_arm
from socialbandits.policies.contract import ARM_INPUTS, LEARN_DRAW, PREPARE_DRAW, Policy
from socialbandits.randomness import POLICY, TIES, agent_key, below, fold

_PER_ARM = frozenset((*ARM_INPUTS, "arm", "key"))


class Mind:
    """Holds every input that a policy may ask for, under the input's name."""

    def __init__(self, policy: Policy, arms: int, run_key: int, agent: int) -> None:
        self.policy: Any = policy
        self.t = 1
        self.arms = arms  # those it knows of; a new arm is the last
        self.plays = [0] * arms
        self.wins = [0.0] * arms
        self.mean = [0.0] * arms
        self.watched = [0.0] * arms
        self.watched_last = [0] * arms
        self.watched_wins = [0.0] * arms
        self.true_mean: Sequence[float] = ()
        self.degree = 0.0
        self.neighbours = 0
        self.memory = [0.0] * policy.memory_size(arms)
        self.prepared = 0.0
        self._policy_key = agent_key(run_key, POLICY, agent)
        self._tie_key = agent_key(run_key, TIES, agent)
        self._hooks = {hook for hook in ("prepare", "choose", "learn") if hasattr(policy, hook)}
        self._score_inputs = inputs_of(type(policy), "score")
        self._same_for_all_arms = [
            place for place, name in enumerate(self._score_inputs, 1) if name not in _PER_ARM
        ]

    @property
    def log_t(self) -> float:
        return log(self.t)

    @property
    def arm(self) -> range:
        return range(self.arms)

    @property
    def key(self) -> list[int]:
        round_key = fold(self._policy_key, self.t)
        return [fold(round_key, arm) for arm in self.arm]

    def choose(self) -> int:
        if self.policy.opening and 0 in self.plays:
            untried = self.plays.index(0)
            if untried < self.arms:
                return untried
        scores = self.scores()
        best = max(scores)
        if scores.count(best) == 1:
            return scores.index(best)
        tied = [arm for arm, score in enumerate(scores) if score == best]
        return tied[below(fold(self._tie_key, self.t), len(tied))]

    def scores(self) -> list[float]:
        """What the policy makes of each known arm this round."""
        if "choose" in self._hooks:
            chosen = self._call("choose", PREPARE_DRAW)
            if chosen not in range(len(self.plays)):
                raise hook_failed(self.policy, self.t, returned_bad_arm(chosen, len(self.plays)))
            return [float(arm == chosen) for arm in self.arm]
        if "prepare" in self._hooks:
            self.prepared = self._call("prepare", PREPARE_DRAW)
        columns = [repeat(self.policy, self.arms), *map(self.__getattribute__, self._score_inputs)]
        for place in self._same_for_all_arms:
            columns[place] = repeat(columns[place])
        try:
            scores = list(map(type(self.policy).score, *columns))
            suspect = isnan(sum(scores))
        except Exception as error:
            raise hook_failed(self.policy, self.t, error) from error
        if suspect and any(map(isnan, scores)):
            raise hook_failed(self.policy, self.t, RETURNED_NAN)
        return scores

    def update(self, arm: int, reward: float) -> None:
        self.plays[arm] += 1
        self.wins[arm] += reward
        self.mean[arm] = self.wins[arm] / self.plays[arm]
        if "learn" in self._hooks:
            self._call("learn", LEARN_DRAW, arm=arm, reward=reward)
        self.t += 1

    def observe(self, actions: Iterable[int], weights: Sequence[int] = ()) -> None:
        """See the arm that each neighbour has just played."""
        watched = self.watched
        last = self.watched_last = [0] * len(watched)
        if weights:
            for arm, weight in zip(actions, weights, strict=True):
                watched[arm] += weight
                last[arm] += weight
            return
        for arm in actions:  # the usual case, which is worth its own loop
            watched[arm] += 1.0
            last[arm] += 1

    def _call(self, hook: str, draw: int, **given: Any) -> Any:
        given["key"] = fold(fold(self._policy_key, self.t), draw)
        names = inputs_of(type(self.policy), hook)
        try:
            inputs = [given[name] if name in given else getattr(self, name) for name in names]
            result = getattr(self.policy, hook)(*inputs)
            return None if hook == "learn" else float(result)
        except Exception as error:
            raise hook_failed(self.policy, self.t, error) from error
