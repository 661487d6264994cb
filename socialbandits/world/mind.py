"""One agent's knowledge and choices, in plain Python: the reference for the compiled engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from math import floor, isnan
from operator import add
from typing import Any, Self

import numpy as np

from socialbandits.core.randomness import POLICY, TIES, agent_key, below, fold
from socialbandits.errors import InputError, require
from socialbandits.world.binder import CHOICE_DRAW
from socialbandits.world.calls import Callers, ReadOnly, count_play, formula_of
from socialbandits.world.hook_inputs import INPUTS, KEPT, sources_of
from socialbandits.world.hooks import hook_error, inputs_of, returned_bad_arm
from socialbandits.world.policy import Policy, check_policy_object, draws_of
from socialbandits.world.probabilities import NOT_CHANCES, drawn_arm
from socialbandits.world.weights import NO_EXTREMES, NO_POOLING, is_extreme, own_ticks

NO_ARM = -1  # the action of an agent who has not played

_WORKED_OUT = ("arms", "total_weight")  # from what else is saved
_SAVED = ["t", *(row.name for row in KEPT if row.name not in _WORKED_OUT), "memory"]


class Mind:
    """Holds one agent's inputs as attributes, and chooses, learns and observes with them.

    The Mesa agent, a seat in the lab and `Learner` only call it.
    """

    plays: list[int]
    wins: list[float]
    mean: list[float]
    watched: list[float]
    watched_last: list[float]
    watched_wins: list[float]
    degree: float
    total_weight: float
    neighbours: int
    log_t: float
    as_sequence: Callable[[Any], Any] = ReadOnly  # the form in which hooks get a value for each arm

    def __init__(self, policy: Policy, arms: int, run_key: int, agent: int) -> None:
        for row in KEPT:
            zero = 0 if row.kept == "int32" else 0.0
            setattr(self, row.name, [zero] * arms if row.per_arm else zero)
        self.t = 1
        self._missed = 0  # the rounds that its own clock has not counted
        self.arms = arms  # those it knows of; a new arm is the last
        self.opening: Sequence[int] = range(arms)  # the order in which it first tries them
        self.true_mean: Sequence[float] = ()
        self.memory = [0.0] * policy.memory_size(arms)
        self.traits: Mapping[str, float] = {}
        self.prepared = 0.0
        self.scale = 1.0
        self.has_observed = False  # `observe` sets it, and whoever ends a round clears it
        self.policy_key = agent_key(run_key, POLICY, agent)
        self._tie_key = agent_key(run_key, TIES, agent)
        self.callers = Callers()
        self._take_up(policy)
        self._last_observed = self.watched_last
        self._ticks: Sequence[int] = ()  # each neighbour's weight; empty if all are 1
        self._has_extremes = False  # among those weights
        self._degree_in_ticks: float | None = None  # if it counts only what it has seen

    @property
    def policy(self) -> Policy:
        """Return the policy that it plays."""
        return self._policy

    def adopt(self, policy: Policy) -> None:
        """Change its policy. Counts carry over, and memory only to the same class and size."""
        arms = len(self.plays)
        check_policy_object(policy, self.traits)
        require(not draws_of(policy), "one agent's policy takes numbers, and not draws")
        policy = policy._for_arms(arms)
        policy.check_fit(arms, None)
        require(not (self._ticks and "rewards" in policy.sees()), NO_POOLING)
        require(not self._has_extremes or policy.goes_by_ratios(), NO_EXTREMES)
        if type(policy) is not type(self._policy) or policy.memory_size(arms) != len(self.memory):
            self.memory = [0.0] * policy.memory_size(arms)
        self._take_up(policy)

    def _take_up(self, policy: Policy) -> None:
        """Set its policy, and note which hooks that has."""
        self._policy, self._opens = policy, policy.opening
        self._hooks = {hook for hook in policy._hooks() if hasattr(policy, hook)}

    def _call(self, hook: str, *supplied: Any) -> Any:
        """Call one of its policy's hooks."""
        return self.callers[type(self._policy), hook, self.scale](self._policy, self, *supplied)

    @property
    def round(self) -> int:
        """Return the world's round. Setting it leaves the agent's own clock, `t`, as it is."""
        return self.t + self._missed

    @round.setter
    def round(self, round_: int) -> None:
        self._missed = round_ - self.t

    @property
    def arm(self) -> range:
        """Return the numbers of the arms that it knows of."""
        return range(self.arms)

    @property
    def key(self) -> list[int]:
        """Return this round's random key for each known arm."""
        round_key = fold(self.policy_key, self.round)
        return [fold(round_key, arm) for arm in self.arm]

    # Choosing

    def choose(self) -> int:
        """Return the arm to play: an untried one in the opening, or else the highest scoring."""
        if self._opens and 0 in self.plays and self.plays.index(0) < self.arms:
            return next(arm for arm in self.opening if self.plays[arm] == 0)
        scores = self.scores()
        best = max(scores)
        if scores.count(best) == 1:
            return scores.index(best)
        tied = [arm for arm, score in enumerate(scores) if score == best]
        return tied[below(fold(self._tie_key, self.round), len(tied))]

    def scores(self) -> list[float]:
        """Return this round's score of each known arm; 1 and 0s if the policy picks outright."""
        policy = self._policy
        if "choose" in self._hooks:
            chosen = self._call("choose")
            if chosen not in range(len(self.plays)):
                raise hook_error(policy, self.round, returned_bad_arm(chosen, len(self.plays)))
            return [float(arm == chosen) for arm in range(self.arms)]
        if "prepare" in self._hooks:
            self.prepare()
        if "score" in self._hooks:
            return self.callers[type(policy), "score", self.scale](policy, self)
        key = fold(fold(self.policy_key, self.round), CHOICE_DRAW)
        hook = "probability" if "probability" in self._hooks else "probabilities"
        chosen = drawn_arm(self.probabilities(hook), self.arms, key)
        if isnan(chosen):
            raise hook_error(policy, self.round, NOT_CHANCES)
        return [float(arm == chosen) for arm in range(self.arms)]

    def prepare(self) -> None:
        """Call the policy's `prepare`, and keep the result in `prepared`."""
        self.prepared = self._call("prepare")

    def probabilities(self, hook: str = "") -> list[float]:
        """Return the chance of each known arm, by the hook that a fit calls, or else by `hook`."""
        if (hook or self._policy._states_by()) == "probability":
            return self._call("probability")
        chances = np.zeros(len(self.plays))
        self._call("probabilities", chances)
        return chances[: self.arms].tolist()

    def preview(self) -> Self:
        """Return a copy to try a choice or a play on, since even choosing may write to memory."""
        other = copy(self)
        vars(other).update({k: list(v) for k, v in vars(self).items() if isinstance(v, list)})
        return other

    def with_luck(self, key: int) -> Self:
        """Return a copy whose random draws come from another key."""
        other = self.preview()
        other.policy_key, other._tie_key = fold(key, POLICY), fold(key, TIES)
        return other

    # Learning

    def update(self, arm: int, reward: float) -> None:
        """Count a play of its own, call the policy's `learn`, and move on to the next round."""
        count_play(self, arm, reward)
        if "learn" in self._hooks:
            self._call("learn", arm, reward)
        self.t += 1

    def sit_out(self) -> None:
        """Move on to the next round without a play."""
        self.t += 1

    # Watching

    def watch(self, neighbours: int, weights: Sequence[float] = ()) -> None:
        """Set how many agents it watches, and their weights. What it has seen so far stays."""
        self._has_extremes = is_extreme(max(weights, default=0))
        require(not self._has_extremes or self._policy.goes_by_ratios(), NO_EXTREMES)
        self.neighbours = neighbours
        self.degree = self.total_weight = float(neighbours)
        self._ticks, self.scale, self._degree_in_ticks = (), 1.0, None
        if weights:
            ticks, scale = own_ticks(np.zeros(neighbours, int), np.array(weights, float), 1)
            self.weigh(ticks.tolist(), scale.item())

    def take_place_of(self, other: "Mind") -> None:
        """Watch as many agents as another mind does, with the same weights."""
        self.neighbours, self.total_weight = other.neighbours, other.total_weight
        self._ticks, self.scale, self._has_extremes = other._ticks, other.scale, other._has_extremes

    def weigh(self, ticks: Sequence[int], scale: float) -> None:
        """Set its neighbours' weights as whole numbers, of which `scale` make a weight of 1."""
        self.degree = self.total_weight = sum(ticks) / scale
        self.scale = scale
        self._ticks = () if scale == 1 and set(ticks) <= {1} else ticks

    def observe(self, actions: Iterable[int], *, rewards: Sequence[float] = ()) -> None:
        """Count the arm that each neighbour has just played, and any rewards that are given."""
        actions = list(actions) if rewards else actions
        if self._ticks:
            last = self._count(list(actions))
            self.watched[:] = self._to_units(list(map(add, self.in_ticks("watched"), last)))
            last = self._to_units(last)
        else:
            watched, last = self.watched, [0] * len(self.plays)
            for arm in actions:
                if arm >= 0:
                    watched[arm] += 1.0
                    last[arm] += 1
        self.watched_last = self._last_observed = last
        self.has_observed = True
        if rewards:
            for arm, reward in zip(actions, rewards, strict=False):
                self.watched_wins[arm] += reward if arm != NO_ARM else 0.0

    def go_by_seen(self) -> None:
        """Set `degree` so that its target is its own plays, shared out as those that it saw."""
        self._degree_in_ticks = seen_degree(sum(self.in_ticks("watched")), sum(self.plays))
        self.degree = self._degree_in_ticks / self.scale

    def see_nobody(self) -> None:
        """Set `watched_last` to zeros, for a round with no call of `observe`."""
        # The manual lets a subclass's `observe` alter the counts, so a list of its own stays.
        if self.watched_last is self._last_observed:
            self.watched_last = self._last_observed = [0] * len(self.plays)

    def see_whole_counts(self, plays: Sequence[Sequence[int]], last: Sequence[int]) -> None:
        """Replace what it has seen by each neighbour's plays of every arm, and last action."""
        self.watched = self.weighted_sum(plays)
        self.watched_last = self._last_observed = self._to_units(self._count(last))

    def see_whole_wins(self, wins: Sequence[Sequence[float]]) -> None:
        """Replace `watched_wins` by the sum of each neighbour's total rewards from every arm."""
        self.watched_wins = self.weighted_sum(wins)

    def weighted_sum(self, counts: Sequence[Sequence[float]]) -> list[float]:
        """Return, for each arm, the weighted sum of the neighbours' `counts`."""
        totals = [0.0] * len(self.plays)
        for theirs, ticks in zip(counts, self._ticks or [1] * len(counts), strict=True):
            for arm, count in enumerate(theirs):
                totals[arm] += ticks * count
        return self._to_units(totals)

    def in_ticks(self, name: str) -> Any:
        """Return a weighted input in whole units of weight, as a `by_ratios` hook gets it."""
        if name == "degree" and self._degree_in_ticks is not None:
            return self._degree_in_ticks
        value = getattr(self, name)
        return list(map(self._to_ticks, value)) if INPUTS[name].per_arm else self._to_ticks(value)

    # Saving

    def state(self) -> dict[str, Any]:
        """Return its round, counts and memory, for saving."""
        return {name: getattr(self, name) for name in _SAVED}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load what `state` returned. It may lack a newer input that the policy does not use."""
        owner = type(self._policy)
        asked = sources_of(name for hook in owner._hooks() for name in inputs_of(owner, hook))
        for name in _SAVED:
            if name in state or name in {"t", "plays", *asked}:
                fresh = getattr(self, name)
                if isinstance(fresh, list) and len(fresh) != len(state[name]):
                    raise ValueError(f"{name} has the wrong length")
                setattr(self, name, state[name])
        self._last_observed, self.total_weight = self.watched_last, self.degree

    def _count(self, actions: Sequence[int]) -> list[float]:
        """Return, for each arm, the total weight in ticks of the neighbours who played it."""
        counts: list[float] = [0] * len(self.plays)
        ticks = self._ticks
        if ticks and len(ticks) != len(actions):
            raise InputError(
                "with weights, observe needs an action for each neighbour; give -1 if unseen"
            )
        for place, arm in enumerate(actions):
            if arm >= 0:
                counts[arm] += ticks[place] if ticks else 1
        return counts

    def _to_ticks(self, value: float) -> float:
        """Return a weighted count in ticks: whole, unless a subclass wrote a value in between."""
        if self.scale == 1:
            return value
        ticks = round(value * self.scale)
        return ticks if ticks / self.scale == value else value * self.scale

    def _to_units(self, ticks: list[float]) -> list[float]:
        """Return counts in ticks as counts in the user's units of weight."""
        return ticks if self.scale == 1 else [each / self.scale for each in ticks]


def seen_degree(seen: float, plays: int) -> float:
    """Return the `degree` of an agent who counts only what it has seen: its sightings a play.

    A fraction is rounded up, so that equal shares never give the target a lead by rounding.
    """
    degree = seen / max(1, plays)
    return degree if degree == floor(degree) else degree * (1 + 2.0**-51)


for _row in INPUTS.values():
    if _row.formula:
        setattr(Mind, _row.name, property(formula_of(_row)))
