"""An agent of the Mesa model."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import wraps
from math import isclose, isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any

import mesa

from socialbandits.errors import InputError, require
from socialbandits.model.account import Account
from socialbandits.world.mind import NO_ARM, Mind
from socialbandits.world.policy import Policy
from socialbandits.world.weights import NO_POOLING

if TYPE_CHECKING:
    from socialbandits.model.model import SocialBanditModel

_SET_NOT_OVERRIDDEN = {"policy": "assign self.policy", "neighbours": "call self.watch"}


def _within_a_round(choose: Callable) -> Callable:
    """The first choice opens the round, so a model's own `step` need not."""

    @wraps(choose)
    def choose_within_a_round(self: "BanditAgent", *args: Any, **kwargs: Any) -> Any:
        self.model._before_choice(self)
        return choose(self, *args, **kwargs)

    choose_within_a_round.is_wrapped = True  # type: ignore[attr-defined]
    return choose_within_a_round


class BanditAgent(mesa.Agent):
    """Chooses an arm, learns from its reward, and observes its neighbours.

    Subclass it to change any of the three, and pass the class as `agent_class`.

    Attributes:
        number: Its place among the agents, from 0.
        label: Its node in the graph.
        group: The name of its group, or `"rest"`.
        mind: What it knows: an attribute for each input of a policy, such as `mind.plays`.
        action: The arm it played last; −1 before round 1, or to sit a round out.
        reward: What that paid.
        regret: Its regret so far.
    """

    model: "SocialBanditModel"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name, way in _SET_NOT_OVERRIDDEN.items():
            require(
                getattr(cls, name) is getattr(BanditAgent, name),
                f"{cls.__name__} overrides {name}, which would have no effect; {way} instead",
            )
        if not hasattr(cls.choose, "is_wrapped"):
            cls.choose = _within_a_round(cls.choose)  # type: ignore[method-assign]

    def __init__(
        self, model: "SocialBanditModel", number: int, label: Hashable, group: str, policy: Policy
    ) -> None:
        model._seat(self, number)
        super().__init__(model)
        self.number, self.label, self.group = number, label, group
        self.mind = Mind(policy, model.bandit.all_arms, model._run_key, number)
        self.mind.arms = model.bandit.first_arms
        self.action, self.reward, self.regret = NO_ARM, 0.0, 0.0
        self._account = Account(model.bandit.all_arms, model._run_key, number)
        # Numbers, and not agents: copying a long chain of agents would overflow the stack.
        self._watching: tuple[int, ...] = ()
        self._weights: tuple[float, ...] = ()
        self._looks, self._last_look, self._last_sight = 0, 0, self.mind.watched_last
        self._fit_to_policy()

    @_within_a_round
    def choose(self) -> None:
        """Set `action`, from what happened in earlier rounds."""
        self.action = self.mind.choose()

    def learn(self) -> None:
        """Pull the chosen arm and take in its reward."""
        self.reward = self.model.pull(self)
        self.mind.update(self.action, self.reward)

    def observe(self) -> None:
        """See what the neighbours have just played."""
        others = self.neighbours
        rewards = [other.reward for other in others] if self._sees_rewards else ()
        self.mind.observe([other.action for other in others], rewards=rewards)
        self._looks, self._last_look = self._looks + 1, self.model.round
        self._last_sight = self.mind.watched_last

    @property
    def policy(self) -> Policy:
        """How it chooses. Assign another to change that; its counts carry over."""
        return self.mind.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        if "_account" in vars(self):  # before that, __init__ is yet to be given the policy
            self.mind.policy = policy
            self._fit_to_policy()

    @property
    def neighbours(self) -> tuple["BanditAgent", ...]:
        """The agents it watches. Change them with `watch`."""
        seats = self.model._seats
        return tuple([seats[number] for number in self._watching])

    def watch(
        self, others: Sequence["BanditAgent"], weights: Sequence[float] | None = None
    ) -> None:
        """From now on watch `others`, with these edge weights.

        If it has seen all that its neighbours did, it now sees the whole counts of `others`.
        If your `observe` has let it miss something, it keeps the counts that it has.
        """
        arcs = self._checked_arcs(list(others), weights)
        with_this_round = self._extent_of_sight()
        self._watching = tuple(arcs)
        self._weights = () if weights is None else tuple(arcs.values())
        self.mind.watch(len(arcs), self._weights)
        if with_this_round is None:
            self.model._notify(
                f"some {type(self).__name__} had not seen all that its neighbours did, so when "
                "they changed it kept its own counts, and was not shown the newcomers' past"
            )
        else:
            self._see_whole_counts(with_this_round)
        self.model._arcs_changed(self)

    def remove(self) -> None:
        """Leave the model. It plays no more, and those who watched it stop."""
        if self.model._is_seated(self) and self._account.is_present:
            for other in self.model._present():
                if self.number in other._watching:
                    other._stop_watching(self)
            self._account.is_present = False
            self._watching, self._weights = (), ()
            self.mind.watch(0)
            self.model._arcs_changed(self)
        super().remove()

    def _stop_watching(self, leaver: "BanditAgent") -> None:
        others, weights = list(self.neighbours), list(self._weights)
        place = others.index(leaver)
        del others[place], weights[place : place + 1]
        self.watch(others, weights or None)

    def _checked_arcs(self, others: list, weights: Iterable[Any] | None) -> dict[int, float]:
        """Each neighbour's number and weight, cleaned as a graph's edges are."""
        given = [1.0] * len(others) if weights is None else list(weights)
        require(len(given) == len(others), "watch needs one weight for each agent")
        require(not (self._sees_rewards and set(given) - {1}), NO_POOLING)
        require(self._account.is_present, f'agent "{self.label}" was removed, and cannot watch')
        arcs: dict[int, float] = {}
        for other, weight in zip(others, given, strict=True):
            if not (self.model._is_seated(other) and other._account.is_present):
                raise InputError(f"watch was given {other!r}; give agents who are in this model")
            if not (isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0):
                raise InputError(f"a weight is {weight!r}; it should be a number, and not negative")
            if other is not self and weight:
                arcs[other.number] = max(float(weight), arcs.get(other.number, 0.0))
        if len(arcs) < len(others):
            self.model._notify("watch dropped the agent itself, a repeat or an arc of weight 0")
        return arcs

    def _extent_of_sight(self) -> bool | None:
        """Whether its counts take in the open round; None if they are not its neighbours' own."""
        model = self.model
        has_looked = model._is_open and self._last_look == model.round
        for with_this_round in (has_looked, not has_looked) if model._is_open else (False,):
            whole = self.mind.weighted_sum(self._neighbours_plays(with_this_round))
            # Where there was nothing to see, only its habit of looking can tell.
            could_tell = any(whole) or self._looks >= model._rounds_closed
            if could_tell and all(map(isclose, whole, self.mind.watched)):
                return with_this_round
        return None

    def _neighbours_plays(self, with_this_round: bool) -> list[list[int]]:
        return [other._counts(with_this_round)[0] for other in self.neighbours]

    def _counts(self, with_this_round: bool) -> tuple[list[int], list[float], int]:
        """Its true plays and wins by arm, and its last action."""
        account = self._account
        plays, wins = list(account.plays), list(account.wins)
        if not with_this_round:
            return plays, wins, account.last_arm
        if self.action != NO_ARM:
            plays[self.action] += 1
            wins[self.action] += self.reward
        return plays, wins, self.action

    def _see_whole_counts(self, with_this_round: bool) -> None:
        counts = [other._counts(with_this_round) for other in self.neighbours]
        plays, wins, last = zip(*counts, strict=True) if counts else ((), (), ())
        self.mind.see_whole_counts(plays, last)
        self._last_sight = self.mind.watched_last
        if self._sees_rewards:
            self.mind.see_whole_wins(wins)

    def _fit_to_policy(self) -> None:
        """Give the mind what only some policies are told."""
        policy, before = self.mind.policy, vars(self).get("_fitted")
        self._fitted: Policy = policy
        self._sees_rewards = "rewards" in policy.sees()
        self._sees_means = "true means" in policy.sees()
        self.mind.true_mean = self.model._means if self._sees_means else ()
        if type(before) is not type(policy) and self._watching:
            with_this_round = self._extent_of_sight()
            self.mind.watch(len(self._watching), self._weights)
            if with_this_round is not None:
                self._see_whole_counts(with_this_round)

    def _end_round(self) -> None:
        """If it skipped `observe`, its last sight must not pass for this round's."""
        if 0 < self._last_look < self.model.round and self.mind.watched_last is self._last_sight:
            self.mind.see_nobody()
