"""Rewiring in the Mesa model."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from socialbandits.core.randomness import REWIRING, agent_key, fold
from socialbandits.errors import require
from socialbandits.model.agent import BanditAgent
from socialbandits.world.hooks import call_hook
from socialbandits.world.recommenders import Recommender, exposure_fault
from socialbandits.world.rewiring import Rewiring, Terms
from socialbandits.world.rewiring_rules import Rule
from socialbandits.world.rewiring_step import (
    DECLINED,
    EXPOSURE_DRAW,
    NOBODY,
    Standing,
    candidate_for,
    given_to_rule,
    place_of_candidate,
    to_shares,
    worth_key,
)
from socialbandits.world.weights import NO_REWIRING


class Revision:
    """Everyone revises from the arcs and followers as they stood before anyone moved."""

    def __init__(self, seats: Sequence[BanditAgent], terms: Terms, run_key: int, t: int) -> None:
        self._seats, self._terms, self._t = seats, terms, t
        self._start = list(accumulate((len(agent._watching) for agent in seats), initial=0))
        self._watched = [number for agent in seats for number in agent._watching]
        followers = Counter(self._watched)
        self._standing = [
            Standing(followers[n], agent._account.last_arm, agent_key(run_key, REWIRING, n))
            for n, agent in enumerate(seats)
        ]

    def carry_out(self, rewiring: Rewiring) -> None:
        shares = self._shares(rewiring.recommender) if rewiring.recommender else []
        rule = rewiring.judge
        for number, agent in enumerate(self._seats):
            require(not set(agent._weights) - {1}, NO_REWIRING)
            key = fold(self._standing[number].key, self._t)
            offered = candidate_for(self._start, self._watched, shares, self._terms, number, key)
            if offered != NOBODY and self._is_present(number) and self._is_present(offered):
                self._consider(agent, self._seats[offered], rule, key)

    def _is_present(self, number: int) -> bool:
        return self._seats[number]._account.is_present

    def _shares(self, recommender: Recommender) -> list[float]:
        exposures, shares = [], [0.0] * len(self._seats)
        for agent, own in zip(self._seats, self._standing, strict=True):
            given = given_to_rule(own, own, False, fold(fold(own.key, self._t), EXPOSURE_DRAW))
            if agent._account.is_present:
                exposures += call_hook(recommender, "exposure", agent.mind, t=self._t, **given)
            else:
                exposures.append(0.0)
        if not to_shares(exposures, shares, 0, len(shares)):
            labels = [agent.label for agent in self._seats]
            raise exposure_fault(recommender, exposures, labels, self._t)
        return shares

    def _consider(self, agent: BanditAgent, candidate: BanditAgent, rule: Rule, key: int) -> None:
        others, worths = list(agent.neighbours), []
        for place, other in enumerate([*others, candidate]):
            own, theirs = self._standing[agent.number], self._standing[other.number]
            draw = worth_key(key, place, len(others))
            given = given_to_rule(own, theirs, other is candidate, draw)
            worths += call_hook(rule, "worth", agent.mind, other=other.mind, t=self._t, **given)
        place = place_of_candidate(worths, len(others), self._terms, key)
        if place != DECLINED:
            others[place : place + 1] = [candidate]
            agent._rewatch(others)
