"""An agent of the Mesa model."""

from collections.abc import Hashable, Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

import mesa

from socialbandits.hooks import RETURNED_NAN, hook_failed, inputs_of
from socialbandits.policies.contract import Policy
from socialbandits.policies.mind import Mind
from socialbandits.randomness import REWIRING, agent_key, below, fold
from socialbandits.rewiring import (
    CANDIDATE_DRAW,
    CANDIDATE_WORTH_DRAW,
    SECOND_STEP_DRAW,
    neighbour_to_drop,
)

if TYPE_CHECKING:
    from socialbandits.model.model import SocialBanditModel


class BanditAgent(mesa.Agent):
    """Chooses an arm, learns from its reward, and observes its neighbours.

    Subclass it to change any of the three, and pass the class as `agent_class`.

    Attributes:
        number: Its place among the agents, from 0.
        label: Its node in the graph.
        group: The name of its group, or `"rest"`.
        policy: How it chooses.
        mind: What it knows: an attribute for each input of a policy, such as `mind.plays`.
        action: The arm it played last; −1 before round 1.
        reward: What that paid.
        regret: Its regret so far.
    """

    model: "SocialBanditModel"

    def __init__(
        self, model: "SocialBanditModel", number: int, label: Hashable, group: str, policy: Policy
    ) -> None:
        super().__init__(model)
        self.number, self.label, self.group, self.policy = number, label, group, policy
        self.mind = Mind(policy, model.bandit.all_arms, model._run_key, number)
        self.mind.arms = model.bandit.first_arms
        self.action, self.reward, self.regret = -1, 0.0, 0.0
        self._neighbours: tuple[BanditAgent, ...] = ()
        self._weights: Sequence[int] = ()
        self._sees_rewards = "rewards" in policy.sees()
        self._candidate: BanditAgent | None = None

    def choose(self) -> None:
        """Set `action`, from what happened in earlier rounds."""
        self.action = self.mind.choose()

    def learn(self) -> None:
        """Pull the chosen arm and take in its reward."""
        self.reward = self.model.pull(self)
        self.mind.update(self.action, self.reward)

    def observe(self) -> None:
        """See what the neighbours have just played."""
        self.mind.observe([other.action for other in self._neighbours], self._weights)
        if self._sees_rewards:
            for other in self._neighbours:
                self.mind.watched_wins[other.action] += other.reward

    @property
    def neighbours(self) -> tuple["BanditAgent", ...]:
        """The agents it watches. Change them with `watch`."""
        return self._neighbours

    def watch(self, others: Sequence["BanditAgent"], weights: Sequence[int] | None = None) -> None:
        """From now on watch `others`, and see their whole counts. Call it between rounds."""
        self._neighbours = tuple(others)
        self._weights = () if weights is None else tuple(weights)
        weights = self._weights or [1] * len(others)
        mind, arms = self.mind, len(self.mind.plays)
        mind.neighbours, mind.degree = len(others), float(sum(weights))
        mind.watched, mind.watched_last, mind.watched_wins = [0.0] * arms, [0] * arms, [0.0] * arms
        for other, weight in zip(others, weights, strict=True):
            if other.action < 0:
                continue
            mind.watched_last[other.action] += weight
            for arm in range(arms):
                mind.watched[arm] += weight * other.mind.plays[arm]
                if self._sees_rewards:
                    mind.watched_wins[arm] += other.mind.wins[arm]

    def _find_candidate(self, friends_of_friends: bool) -> None:
        self._candidate, key = None, self._swap_key()
        if not self._neighbours:
            return
        pool: Sequence[BanditAgent] = self.model._by_number
        draw = fold(key, CANDIDATE_DRAW)
        if friends_of_friends:
            pool = self._neighbours[below(draw, len(self._neighbours))].neighbours
            draw = fold(key, SECOND_STEP_DRAW)
        candidate = pool[below(draw, len(pool))] if pool else self
        if candidate is not self and candidate not in self._neighbours:
            self._candidate = candidate

    def _consider_swap(self, rule: Any) -> None:
        if self._candidate is None:
            return
        key, others = self._swap_key(), list(self._neighbours)
        worths = [self._worth(rule, other, fold(key, place)) for place, other in enumerate(others)]
        offer = self._worth(rule, self._candidate, fold(key, CANDIDATE_WORTH_DRAW))
        place = neighbour_to_drop(worths, len(worths), offer, key)
        if place >= 0:
            others[place] = self._candidate
            self.watch(others)

    def _swap_key(self) -> int:
        return fold(agent_key(self.model._run_key, REWIRING, self.number), self.model.round)

    def _worth(self, rule: Any, other: "BanditAgent", key: int) -> float:
        given = {
            "their_plays": other.mind.plays,
            "their_wins": other.mind.wins,
            "is_candidate": other is self._candidate,
            "t": self.model.round,
            "key": key,
        }
        names = inputs_of(type(rule), "worth")
        try:
            worth = float(
                rule.worth(*(given[n] if n in given else getattr(self.mind, n) for n in names))
            )
        except Exception as error:
            raise hook_failed(rule, self.model.round, error) from error
        if isnan(worth):
            raise hook_failed(rule, self.model.round, RETURNED_NAN)
        return worth
