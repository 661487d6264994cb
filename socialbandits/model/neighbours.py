"""Gives agents their neighbours, and shows them the whole counts of new ones."""

from collections.abc import Iterable, Sequence
from math import isclose, isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.errors import InputError, require
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import NO_NEW_NEIGHBOURS
from socialbandits.world.policy import Policy
from socialbandits.world.weights import NO_POOLING, ticks_of

if TYPE_CHECKING:
    from socialbandits.model.agent import BanditAgent


def connect(agents: Sequence["BanditAgent"], graph: Graph) -> None:
    """Give each agent of a new model its neighbours and edge weights from the graph."""
    (watcher, watched), weights = graph.arcs(), graph.arc_weights()
    ticks = None
    if weights is not None:
        ticks = ticks_of(graph, np.array([agent.policy.goes_by_ratios() for agent in agents]))
    arcs_by_agent = np.split(np.lexsort((watched, watcher)), np.cumsum(graph.degrees())[:-1])
    for agent, arcs in zip(agents, arcs_by_agent, strict=True):
        given = None if weights is None else weights[arcs].tolist()
        _set_arcs(agent, watched[arcs].tolist(), given or ())
        if ticks:
            agent.mind.weigh(ticks.of_arcs[arcs].tolist(), ticks.scale[agent.number].item())
        if agent.model._counts_seen:
            agent.mind.go_by_seen()


def watch(agent: "BanditAgent", others: Any, weights: Any) -> None:
    """Do what `BanditAgent.watch` says."""
    model, arcs = agent.model, _checked_arcs(agent, others, weights)
    require(not model._has_contacts, "contacts say who sees whom, so watch cannot change that")
    _set_arcs(agent, list(arcs), () if weights is None else list(arcs.values()))
    if not model._counts_seen:
        all_have_chosen = agent._place.entered == model.round or agent.mind.has_observed
        show_whole_counts(agent, with_this_round=model._is_open and all_have_chosen)


def move(agent: "BanditAgent", watching: Sequence[int], weights: Sequence[float] = ()) -> None:
    """Change an agent's neighbours after rewiring or a removal. Only whole counts stay whole."""
    with_this_round = None if agent.model._counts_seen else _includes_open_round(agent)
    _set_arcs(agent, watching, weights)
    if with_this_round is not None:
        show_whole_counts(agent, with_this_round)
    elif not agent.model._counts_seen:
        agent.model._notify(
            f"some {type(agent).__name__} had not seen all that its neighbours did, so when "
            "they changed it kept its own counts, and was not shown the newcomers' past"
        )


def meet(agent: "BanditAgent", others: Sequence[int]) -> None:
    """Give an agent the contacts of a new round. Its mind learns their number as the round ends."""
    agent._place.watching = tuple(others)
    agent.model._redraw(agent)


def cut_off(leaver: "BanditAgent") -> None:
    """Cut every arc to and from an agent."""
    for agent in leaver.model._by_number:
        watching, weights = list(agent._place.watching), list(agent._place.weights)
        if leaver.number in watching:
            at = watching.index(leaver.number)
            del watching[at], weights[at : at + 1]
            move(agent, watching, weights)
    leaver._place.is_removed, leaver._place.is_present = True, False
    _set_arcs(leaver, (), ())


def catch_up(agent: "BanditAgent", before: Policy) -> None:
    """Give an agent what its new policy needs of the past: its own weights, and any rewards."""
    model, mind = agent.model, agent.mind
    is_whole = not (model._has_channel or model._counts_seen)
    with_this_round = _includes_open_round(agent) if is_whole else None
    mind.watch(mind.neighbours, agent._place.weights)
    if with_this_round is not None:
        show_whole_counts(agent, with_this_round)
    elif agent._sees_rewards and "rewards" not in before.sees() and any(mind.watched + mind.plays):
        raise agent._error(
            f"took up {agent.policy.kind}, but has missed plays or kept none of their rewards,"
        )
    if model._counts_seen:
        mind.go_by_seen()


def show_whole_counts(agent: "BanditAgent", with_this_round: bool) -> None:
    """Replace what an agent has seen by its neighbours' true totals."""
    counts = [_counts(other, with_this_round) for other in agent.neighbours]
    plays, wins, last = zip(*counts, strict=True) if counts else ((), (), ())
    agent.mind.see_whole_counts(plays, last)
    if agent._sees_rewards:
        agent.mind.see_whole_wins(wins)
    agent._counted_round = agent.model.round if with_this_round else 0


def _includes_open_round(agent: "BanditAgent") -> bool | None:
    """Return whether its counts include the open round, or None if they are not whole counts."""
    for with_this_round in (False, True) if agent.model._is_open else (False,):
        plays = [_counts(other, with_this_round)[0] for other in agent.neighbours]
        if all(map(isclose, agent.mind.weighted_sum(plays), agent.mind.watched)):
            return with_this_round
    return None


def _counts(agent: "BanditAgent", with_this_round: bool) -> tuple[list[int], list[float], int]:
    """Return an agent's true plays and wins of each arm, and its last action."""
    plays, wins = list(agent._place.plays), list(agent._place.wins)
    if with_this_round and agent.action != NO_ARM:
        plays[agent.action] += 1
        wins[agent.action] += agent.reward
    return plays, wins, agent.action if with_this_round else agent._place.last_arm


def _set_arcs(agent: "BanditAgent", watching: Sequence[int], weights: Sequence[float]) -> None:
    """Give an agent's place these arcs. What it has seen stays."""
    model = agent.model
    require(not (model._has_channel and model.round) or model._counts_seen, NO_NEW_NEIGHBOURS)
    agent._place.watching, agent._place.weights = tuple(watching), tuple(weights)
    agent.mind.watch(len(watching), weights)
    if model._counts_seen:
        agent.mind.go_by_seen()
    model._arcs_moved = model._tables.has_old_arcs = True
    model._redraw(agent)


def _checked_arcs(agent: "BanditAgent", others: Any, weights: Any) -> dict[int, float]:
    """Return the weight of each neighbour given to `watch`, by number, or raise `InputError`.

    They are cleaned as a graph's edges are.
    """
    require(isinstance(others, Iterable), "watch needs a list of agents, such as [other]")
    model, others = agent.model, list(others)
    weights = [1.0] * len(others) if weights is None else list(weights)
    require(len(weights) == len(others), "watch needs one weight for each agent")
    require(model._has(agent), f'agent "{agent.label}" was removed, and cannot watch')
    arcs: dict[int, float] = {}
    for other, weight in zip(others, weights, strict=True):
        if not model._has(other):
            raise InputError(f"watch was given {other!r}; give agents who are in this model")
        if not (isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0):
            raise InputError(f"a weight is {weight!r}; it should be a number, and not negative")
        if other is not agent and weight:
            number = other._place.number
            arcs[number] = max(float(weight), arcs.get(number, 0.0))
    require(not agent._sees_rewards or set(arcs.values()) <= {1}, NO_POOLING)
    if len(arcs) < len(others):
        model._notify("watch dropped the agent itself, a repeat or an arc of weight 0")
    return arcs
