"""Picking agents out of a network, for a group or to know a new arm."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np

from socialbandits.core.components import Component, Probability, Whole
from socialbandits.core.graph import Graph
from socialbandits.core.randomness import fold
from socialbandits.errors import InputError, located, require, unknown
from socialbandits.world.policy import Policy

REST, ALL = "rest", "all"
_WAYS = ("nodes", "where", "top", "share", "count")


@dataclass(frozen=True)
class Selection(Component):
    _: KW_ONLY
    nodes: tuple[Any, ...] | None = None
    where: dict[str, Any] | None = None
    top: Whole | None = None
    share: Probability | None = None
    count: Whole | None = None

    def validate(self) -> None:
        given = [way for way in _WAYS if getattr(self, way) is not None]
        require(
            len(given) == 1,
            f"{self.role} picks its agents by {' and '.join(given) or 'nothing'}; "
            f"give one of {', '.join(_WAYS)}",
        )

    def named(self, graph: Graph) -> np.ndarray | None:
        """The agents picked by label or attribute, or None if they vary from run to run."""
        if self.nodes is not None:
            require(self.nodes, f"{self.key('nodes')} is empty; list at least one node")
            number = {str(label): index for index, label in enumerate(graph.labels.tolist())}
            for node in self.nodes:
                if str(node) not in number:
                    raise unknown("node", node, list(number)[:10_000])
            return np.unique([number[str(node)] for node in self.nodes])
        if self.where is None:
            return None
        matches = np.ones(graph.agents, bool)
        for name, wanted in self.where.items():
            if name not in graph.attributes:
                raise unknown("node attribute", name, graph.attributes)
            values = graph.attributes[name].tolist()
            found = [value == wanted or str(value) == str(wanted) for value in values]
            if not any(found):
                raise unknown(f'value of "{name}"', wanted, sorted(set(map(str, values))))
            matches &= found
        require(matches.any(), f"no node has all of {self.where}")
        return np.flatnonzero(matches)

    def pinned(self, labels: np.ndarray) -> Self:
        """If it picks the most followed: those who were picked, whatever the graph becomes."""
        return replace(self, top=None, nodes=tuple(labels.tolist())) if self.top else self

    def size(self, graph: Graph) -> int:
        if (named := self.named(graph)) is not None:
            return len(named)
        if self.share is None:
            return self.top or self.count or 0
        size = int(self.share * graph.agents + 0.5)
        require(
            size or not self.share,
            f"{self.key('share')} is {self.share:g}, less than one of {graph.agents} agents; "
            "raise it, or use count",
        )
        return size

    def drawn(self, graph: Graph, free: np.ndarray, key: int) -> np.ndarray:
        """Agents from `free`: at random, or the most followed with ties at random."""
        order = [fold(key, free)]
        if self.top is not None:
            order.append(-graph.followers()[free])
        return free[np.lexsort(order)[: self.size(graph)]]


@dataclass(frozen=True)
class Group(Selection):
    """Agents reported apart, usually with a policy of their own.

    Pick them by exactly one of the keyword arguments.

    Attributes:
        name: The group's name in tables and figures.
        policy: Its policy; by default, that of the other agents.
        nodes: Their labels.
        where: Node attributes that they have, such as `{"club": "Officer"}`.
        top: So many of the most followed, among agents not already in a group.
        share: This share of all agents, at random for each run.
        count: So many agents, at random for each run.
    """

    role = "group"
    name: str
    policy: Policy | None = field(default=None, metadata={"part": Policy})

    def validate(self) -> None:
        require(self.name.strip(), "group.name is empty; give the group a name")
        require(
            self.name not in (ALL, REST),
            f'group.name is "{self.name}", which the summary uses itself; choose another',
        )
        super().validate()


def as_groups(groups: Sequence[Group] | Group) -> tuple[Group, ...]:
    return (groups,) if isinstance(groups, Group) else tuple(groups)


def named_membership(groups: Sequence[Group], graph: Graph) -> np.ndarray:
    """Each agent's group, so far as it is the same in every run. The rest come last."""
    membership = np.full(graph.agents, len(groups), np.int32)
    for index, group in enumerate(groups):
        with located(f'group "{group.name}"'):
            agents = group.named(graph)
        if agents is None:
            continue
        if len(taken := agents[membership[agents] < len(groups)]):
            raise InputError(
                f'groups "{groups[membership[taken[0]]].name}" and "{group.name}" overlap at node '
                f'"{graph.labels[taken[0]]}"; an agent can be in only one group'
            )
        membership[agents] = index
    return membership


def draw_membership(
    groups: Sequence[Group], named: np.ndarray, graph: Graph, key: int
) -> np.ndarray:
    varying = [(i, g) for i, g in enumerate(groups) if g.nodes is None and g.where is None]
    membership = named.copy() if varying else named
    for index, group in sorted(varying, key=lambda pair: pair[1].top is None):
        free = np.flatnonzero(membership == len(groups))
        membership[group.drawn(graph, free, fold(key, index))] = index
    return membership
