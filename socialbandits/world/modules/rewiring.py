"""Rewiring: every agent is offered a candidate, rates it and its neighbours, and may move an arc.

All rate before any moves, so they decide from the followers and counts as they stood.
"""

from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np

from socialbandits.core.limits import LIMITS, check_memory
from socialbandits.core.randomness import REWIRING, fold
from socialbandits.errors import InputError, require
from socialbandits.world.mind import NO_ARM
from socialbandits.world.module import END, Module, NullModel, Rating, Step
from socialbandits.world.offers import (
    DECLINED,
    EXPOSURE_DRAW,
    candidate_for,
    place_of_candidate,
    to_shares,
    worth_key,
)
from socialbandits.world.recommenders import exposure_error
from socialbandits.world.rewiring import Rewiring, RewiringTerms
from socialbandits.world.rewiring_rules import RandomRule
from socialbandits.world.runs import Runs
from socialbandits.world.tables import NOBODY, Arcs, Pairs, World, new_pairs, with_room

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Offers(NamedTuple):
    """Holds the terms of rewiring, and the working arrays of one revision."""

    terms: RewiringTerms
    key: np.ndarray  # [agent]
    candidate: np.ndarray  # [agent]
    exposure: np.ndarray  # [agent]; this and `shares` are empty without a recommender
    shares: np.ndarray
    worths: np.ndarray  # of one agent's neighbours, and then of its candidate


def _is_due(terms: RewiringTerms, t: int) -> bool:
    """Return whether a revision follows round t."""
    return t >= terms.first and t % terms.every == 0


def _add_pair(state: Offers, pairs: Pairs, own: int, other: int, is_new: bool, key: int) -> None:
    """Add a pair to the list of those to be rated."""
    pair = np.uint64(pairs.listed[0])
    pairs.listed[0] += 1
    pairs.own[pair], pairs.other[pair], pairs.is_candidate[pair] = own, other, is_new
    pairs.key[pair], pairs.pair_key[pair] = key, fold(state.key[own], state.key[other])


def count_followers(state: Offers, world: World, agents: Any, t: int) -> None:
    """Count each agent's followers afresh, since a follow needs both agents to be present."""
    arcs, present = world.arcs, world.agents.present
    if t % state.terms.every:
        return
    for agent in agents:
        arcs.followers[agent] = 0
    for agent in agents:
        for arc in range(arcs.first[agent], arcs.first[agent] + arcs.degree[agent]):
            arcs.followers[arcs.watched[arc]] += present[agent] & present[arcs.watched[arc]]


def list_exposed(state: Offers, world: World, agents: Any, t: int) -> None:
    """List each agent who is present, paired with itself, for the recommender."""
    world.pairs.listed[0] = 0
    if _is_due(state.terms, t):
        for agent in agents:
            if world.agents.present[agent]:
                key = fold(fold(state.key[agent], t), EXPOSURE_DRAW)
                _add_pair(state, world.pairs, agent, agent, False, key)


def share_exposure(state: Offers, world: World, agents: Any, t: int) -> None:
    """Work out each agent's chance of being offered, from what the recommender gave."""
    pairs, size, last_run = world.pairs, world.agents.size, -1
    if pairs.listed[0]:
        for agent in agents:
            state.exposure[agent] = 0.0
    for pair in range(pairs.listed[0]):
        state.exposure[pairs.own[pair]] = pairs.worth[pair]
    for pair in range(pairs.listed[0]):
        if pairs.own[pair] >= (last_run + 1) * size:
            last_run = pairs.own[pair] // size
            if not to_shares(state.exposure, state.shares, last_run * size, last_run * size + size):
                state.candidate[0] = last_run
                raise FloatingPointError


def list_offers(state: Offers, world: World, agents: Any, t: int) -> None:
    """Draw the candidates, and pair each agent who has one with its neighbours and then with it."""
    table, arcs, pairs = world.agents, world.arcs, world.pairs
    pairs.listed[0] = 0
    if not _is_due(state.terms, t):
        return
    for agent in agents:
        key, candidate = fold(state.key[agent], t), NOBODY
        if table.present[agent] and table.clock[agent] > state.terms.arms:
            candidate = candidate_for(arcs, state.shares, state.terms, agent + 0, key)
        if candidate == NOBODY or not table.present[candidate]:
            state.candidate[agent] = NOBODY
            continue
        state.candidate[agent], degree = candidate, arcs.degree[agent]
        for place in range(degree + 1):
            other = candidate if place == degree else arcs.watched[arcs.first[agent] + place]
            if table.present[other]:
                draw = worth_key(key, place, degree)
                _add_pair(state, pairs, agent, other, place == degree, draw)


def move_arcs(state: Offers, world: World, agents: Any, t: int) -> None:
    """Let each agent watch its candidate, if that wins a place. An absent neighbour is worst."""
    arcs, pair = world.arcs, 0
    if not _is_due(state.terms, t):
        return
    arcs.moved[0] = t
    for agent in agents:
        arcs.dropped[agent] = arcs.added[agent] = NOBODY
        if state.candidate[agent] == NOBODY:
            continue
        degree = arcs.degree[agent]
        for place in range(degree + 1):
            state.worths[place] = -inf
            if place == degree or world.agents.present[arcs.watched[arcs.first[agent] + place]]:
                state.worths[place] = world.pairs.worth[pair]
                pair += 1
        place = place_of_candidate(state.worths, degree, state.terms, fold(state.key[agent], t))
        if place != DECLINED:
            _watch(arcs, agent, place, state.candidate[agent])


def _watch(arcs: Arcs, agent: int, place: int, other: int) -> None:
    """Point one of an agent's arcs at another agent. The place after its last is a new arc."""
    arc = arcs.first[agent] + place
    if place == arcs.degree[agent]:
        arcs.degree[agent] += 1
    else:
        arcs.dropped[agent] = arcs.watched[arc]
        arcs.followers[arcs.watched[arc]] -= 1
    arcs.watched[arc], arcs.held[arc], arcs.added[agent] = other, NO_ARM, other
    arcs.followers[other] += 1


class Revision(Module):
    """Lets agents change whom they watch, as a `Rewiring` says."""

    def __init__(self, setting: "Setting") -> None:
        super().__init__(setting)
        self._given = cast(Rewiring, setting.rewiring)
        self.moves_arcs_every = self._given.every

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        if setting.rewiring is None:
            return None
        require(isinstance(setting.rewiring, Rewiring), "rewiring should be a Rewiring")
        require(
            not setting.has("lists_arcs"),
            "contacts say who sees whom, so they cannot be rewired; leave rewiring out",
        )
        setting.rewiring.check_fit(setting.agents, setting.traits)
        setting.rewiring.check_start(setting.network.sample, setting.network.random)
        return cls(setting)

    def steps(self) -> list[Step | Rating]:
        rule, *recommender = self.hooked()
        steps: list[Step | Rating] = [
            Step(END, list_offers),
            Rating(END, rule, "worth"),
            Step(END, move_arcs),
        ]
        if recommender:
            exposure = Rating(END, recommender[0], "exposure")
            steps = [Step(END, list_exposed), exposure, Step(END, share_exposure), *steps]
        recount = [Step(END, count_followers)] if self.setting.has("changes_players") else []
        return [*recount, *steps, *recount]

    def start(self, runs: Runs, world: World) -> Offers:
        keys, agents = runs.agent_keys(REWIRING).ravel(), self.setting.agents
        terms = self._given.terms(agents, self.setting.bandit.first_arms)
        exposure, shares = np.zeros((2, len(keys) if self._given.recommender else 0))
        return Offers(terms, keys, np.zeros_like(keys), exposure, shares, np.zeros(agents + 1))

    def prepare(self, state: Offers, world: World, first: int, last: int) -> tuple[Offers, World]:
        every = self._given.every
        more = self._given.most_added(self.setting.agents, last // every - (first - 1) // every)
        if (arcs := with_room(world.arcs, more)) is not world.arcs:
            world = world._replace(arcs=arcs)
        if (room := len(arcs.watched) + len(state.key)) > len(world.pairs.own):
            world = world._replace(pairs=new_pairs(room))
        return state, world

    def explain(self, state: Offers, world: World, runs: Runs, t: int) -> InputError:
        exposures = state.exposure.reshape(len(runs.keys), -1)[state.candidate[0]].tolist()
        return exposure_error(self.hooked()[1], exposures, runs.graphs[0].labels.tolist(), t)

    def hooked(self) -> list[Any]:
        return self._given.hooked

    def check_rounds(self, rounds: int | None) -> None:
        if rounds is None:
            return
        first = self._given.first_round(self.setting.bandit.first_arms)
        require(
            first <= rounds,
            f"the first swap would follow round {first}, after the last round ({rounds}); "
            "lower rewiring.every or play more rounds",
        )
        if (grown := self.most_added(rounds)) > 10**6:
            what = f'with moves = "grow" attention could gain {grown:,} arcs, and one run then'
            fix = "cap it with rewiring.most, or raise rewiring.every"
            check_memory(self.setting.bytes_after(rounds), what, fix)
            require(grown <= LIMITS["edges"], f"{what} passes the limit on edges; {fix}")

    def notices(self) -> list[str]:
        return self._given.notices(self.setting.network.sample)

    def null_model(self, rounds: int) -> NullModel | None:
        is_null = type(self._given.rule) is RandomRule
        return None if is_null else NullModel("rewiring", {"rule": "random"})

    def most_added(self, rounds: int) -> int:
        agents = self.setting.agents
        return agents * self._given.most_added(agents, rounds // self._given.every)
