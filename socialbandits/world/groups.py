"""Picking agents out of a network, for a group or to know a new arm."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Le

from socialbandits.core.components import Component, Count, Mean, Probability, Whole, optional
from socialbandits.core.graph import Graph
from socialbandits.core.limits import LIMITS
from socialbandits.core.randomness import fold
from socialbandits.errors import InputError, located, require, unknown
from socialbandits.world.policy import Policy

REST, ALL = "rest", "all"
_WAYS = ("nodes", "where", "top", "share", "count")
_Round = Annotated[Count, Le(LIMITS["rounds"] + 1)]


@dataclass(frozen=True)
class Selection(Component):
    """Picks agents from a network by label, attribute, followers or chance."""

    _: KW_ONLY
    nodes: tuple[Any, ...] | None = None
    where: dict[str, Any] | None = None
    top: Whole | None = None
    share: Probability | None = None
    count: Whole | None = None

    def validate(self) -> None:
        """Raise `InputError` unless exactly one way of picking is given."""
        given = [way for way in _WAYS if getattr(self, way) is not None]
        require(
            len(given) == 1,
            f"{self.role} picks its agents by {' and '.join(given) or 'nothing'}; "
            f"give one of {', '.join(_WAYS)}",
        )

    def named(self, graph: Graph) -> np.ndarray | None:
        """Return the agents picked by label or attribute, or None if they vary from run to run."""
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
        """Return a selection of these labels if it picks the most followed, or else itself."""
        return replace(self, top=None, nodes=tuple(labels.tolist())) if self.top else self

    def size(self, graph: Graph) -> int:
        """Return how many agents it picks from a graph."""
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
        """Return agents picked from `free`: at random, or the most followed with ties at random."""
        order = [fold(key, free)]
        if self.top is not None:
            order.append(-graph.followers()[free])
        return free[np.lexsort(order)[: self.size(graph)]]


@dataclass(frozen=True)
class Group(Selection):
    """Sets some agents apart in the results, usually with a policy of their own.

    Pick them by exactly one of `nodes`, `where`, `top`, `share` and `count`.

    Attributes:
        name: The group's name in tables and figures.
        policy: Its policy; by default, that of the other agents.
        nodes: Their labels.
        where: Node attributes that they have, such as `{"club": "Officer"}`.
        top: So many of the most followed, among agents not already in a group.
        share: This share of all agents, at random for each run.
        count: So many agents, at random for each run.
        arrives: Its first round. Until then its agents play nothing and see nothing.
        leaves: The first round that it misses.
        means: Its own mean for each arm, in place of the bandit's.

    Examples:
        >>> import socialbandits as sb
        >>> promoters = sb.Group("promoters", sb.Stubborn("worst"), top=3)
    """

    role = "group"
    name: str
    policy: Policy | None = field(default=None, metadata={"part": Policy})
    arrives: _Round | None = optional()
    leaves: _Round | None = optional()
    means: tuple[Mean, ...] | None = optional()

    @property
    def first_round(self) -> int:
        """Return the round in which it arrives."""
        return self.arrives or 1

    def validate(self) -> None:
        """Raise `InputError` unless it has a usable name and stay, and one way of picking."""
        require(self.name.strip(), "group.name is empty; give the group a name")
        require(
            self.name not in (ALL, REST),
            f'group.name is "{self.name}", which the summary uses itself; choose another',
        )
        require(
            self.leaves is None or self.leaves > self.first_round,
            f"group.leaves is {self.leaves} and it arrives in round {self.first_round}, so it "
            "would never play; let it leave after it arrives",
        )
        super().validate()


def as_groups(groups: Sequence[Group] | Group) -> tuple[Group, ...]:
    """Return one group, or a sequence of them, as a tuple."""
    return (groups,) if isinstance(groups, Group) else tuple(groups)


def named_membership(groups: Sequence[Group], graph: Graph) -> np.ndarray:
    """Return each agent's group number, for groups picked by label or attribute.

    All other agents get the last number. Raises `InputError` if two groups overlap.
    """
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
    """Return each agent's group number in one run, adding the drawn groups to the `named` ones."""
    varying = [(i, g) for i, g in enumerate(groups) if g.nodes is None and g.where is None]
    membership = named.copy() if varying else named
    for index, group in sorted(varying, key=lambda pair: pair[1].top is None):
        free = np.flatnonzero(membership == len(groups))
        membership[group.drawn(graph, free, fold(key, index))] = index
    return membership
