"""Gives the agents of a new model their neighbours, and checks those that a subclass gives."""

from collections.abc import Iterable, Sequence
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.errors import InputError, require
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
        agent.watch([agents[number] for number in watched[arcs].tolist()], given)
        if ticks:
            agent.mind.weigh(ticks.of_arcs[arcs].tolist(), ticks.scale[agent.number].item())


def checked_arcs(agent: "BanditAgent", others: Any, weights: Any) -> dict[int, float]:
    """Return the weight of each neighbour given to `watch`, by number, or raise `InputError`.

    They are cleaned as a graph's edges are.
    """
    require(isinstance(others, Iterable), "watch needs a list of agents, such as [other]")
    model, others = agent.model, list(others)
    weights = [1.0] * len(others) if weights is None else list(weights)
    require(len(weights) == len(others), "watch needs one weight for each agent")
    require(agent._play_record.is_present, f'agent "{agent.label}" was removed, and cannot watch')
    arcs: dict[int, float] = {}
    for other, weight in zip(others, weights, strict=True):
        if not model._has(other):
            raise InputError(f"watch was given {other!r}; give agents who are in this model")
        if not (isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0):
            raise InputError(f"a weight is {weight!r}; it should be a number, and not negative")
        if other is not agent and weight:
            number = other._play_record.number
            arcs[number] = max(float(weight), arcs.get(number, 0.0))
    require(not agent._sees_rewards or set(arcs.values()) <= {1}, NO_POOLING)
    if len(arcs) < len(others):
        model._notify("watch dropped the agent itself, a repeat or an arc of weight 0")
    return arcs
