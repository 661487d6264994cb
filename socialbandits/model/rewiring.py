"""Rewiring in the Mesa model."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from socialbandits.core.randomness import REWIRING, agent_key, fold
from socialbandits.errors import require
from socialbandits.model.agent import BanditAgent
from socialbandits.world.hooks import call_hook
from socialbandits.world.recommenders import Recommender, exposure_error
from socialbandits.world.rewiring import Rewiring, RewiringTerms
from socialbandits.world.rewiring_rules import Rule
from socialbandits.world.rewiring_step import (
    DECLINED,
    EXPOSURE_DRAW,
    NOBODY,
    AgentSnapshot,
    candidate_for,
    given_to_rule,
    place_of_candidate,
    to_shares,
    worth_key,
)
from socialbandits.world.weights import NO_REWIRING


class RewiringStep:
    """Rewires all agents once, from the arcs and followers as they stood before anyone moved."""

    def __init__(
        self, agents: Sequence[BanditAgent], terms: RewiringTerms, run_key: int, t: int
    ) -> None:
        self._by_number, self._terms, self._t = agents, terms, t
        self._start = list(accumulate((len(agent._watching) for agent in agents), initial=0))
        self._watched = [number for agent in agents for number in agent._watching]
        followers = Counter(self._watched)
        self._snapshots = [
            AgentSnapshot(
                followers[n], agent._play_record.last_arm, agent_key(run_key, REWIRING, n)
            )
            for n, agent in enumerate(agents)
        ]

    def carry_out(self, rewiring: Rewiring) -> None:
        """Offer each agent a candidate, and let it swap or add a neighbour by the rule."""
        shares = self._shares(rewiring.recommender) if rewiring.recommender else []
        rule = rewiring.active_rule
        for number, agent in enumerate(self._by_number):
            require(not set(agent._weights) - {1}, NO_REWIRING)
            key = fold(self._snapshots[number].key, self._t)
            offered = candidate_for(self._start, self._watched, shares, self._terms, number, key)
            if offered != NOBODY and self._is_present(number) and self._is_present(offered):
                self._consider(agent, self._by_number[offered], rule, key)

    def _is_present(self, number: int) -> bool:
        return self._by_number[number]._play_record.is_present

    def _shares(self, recommender: Recommender) -> list[float]:
        """Return the running total of the agents' exposures as a share of all, to draw from."""
        exposures, shares = [], [0.0] * len(self._by_number)
        for agent, own in zip(self._by_number, self._snapshots, strict=True):
            given = given_to_rule(own, own, False, fold(fold(own.key, self._t), EXPOSURE_DRAW))
            if agent._play_record.is_present:
                exposures += call_hook(recommender, "exposure", agent.mind, t=self._t, **given)
            else:
                exposures.append(0.0)
        if not to_shares(exposures, shares, 0, len(shares)):
            labels = [agent.label for agent in self._by_number]
            raise exposure_error(recommender, exposures, labels, self._t)
        return shares

    def _consider(self, agent: BanditAgent, candidate: BanditAgent, rule: Rule, key: int) -> None:
        """Value an agent's neighbours and its candidate, and watch the candidate if it wins a
        place.
        """
        others, worths = list(agent.neighbours), []
        for place, other in enumerate([*others, candidate]):
            own, theirs = self._snapshots[agent.number], self._snapshots[other.number]
            draw = worth_key(key, place, len(others))
            given = given_to_rule(own, theirs, other is candidate, draw)
            worths += call_hook(rule, "worth", agent.mind, other=other.mind, t=self._t, **given)
        place = place_of_candidate(worths, len(others), self._terms, key)
        if place != DECLINED:
            others[place : place + 1] = [candidate]
            agent._change_neighbours(others)
