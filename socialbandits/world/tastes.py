"""Tastes, as a study describes them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Le, MinLen

from socialbandits.core.components import Component, Count, Positive, Spread
from socialbandits.core.graph import Graph
from socialbandits.core.randomness import TASTES, fold
from socialbandits.errors import located, require, unknown
from socialbandits.world.runs import Runs

OF_AGENTS, OF_CAMPS, _DEAL = range(3)


@dataclass(frozen=True)
class Tastes(Component):
    """Gives each agent means of its own: the run's, plus a normal draw for each arm.

    They are reflected at the ends of the range of rewards. An agent's regret is then against its
    own best arm.

    Attributes:
        sd: The standard deviation of the draws.
        camps: Agents are dealt evenly into so many camps, and a camp shares one draw. A list
            such as `[4, 1]` gives the camps' sizes, in proportion.
        by: In place of `camps`, the node attribute whose values are the camps.

    Examples:
        >>> import socialbandits as sb
        >>> two_camps = sb.Bernoulli(arms=10, tastes=sb.Tastes(0.2, camps=2))
    """

    role = "bandit.tastes"
    sd: Spread
    camps: Count | Annotated[tuple[Annotated[Positive, Le(1e100)], ...], MinLen(1)] | None = None
    by: str | None = None

    def validate(self) -> None:
        """Raise `InputError` if the camps are given in two ways."""
        require(
            self.camps is None or self.by is None,
            "bandit.tastes has both camps and by; give a number of camps, or an attribute",
        )

    def _names_in(self, graph: Graph) -> list[str]:
        """Return the name of each camp in a graph, or raise `InputError` if one cannot be made."""
        if self.by is not None:
            return sorted(set(self._values_in(graph)))
        if isinstance(self.camps, tuple):
            return list(map(str, range(len(self._sizes(graph.agents)))))
        return list(map(str, range(min(self.camps or 0, graph.agents))))

    def _deal(self, runs: Runs, names: list[str]) -> np.ndarray | None:
        """Return each agent's camp among those `names`, as [run, agent]; None without camps."""
        agents = runs.membership.shape[1]
        if self.by is not None:
            by_graph = {graph: self._numbered(graph, names) for graph in set(runs.graphs)}
            return np.array([by_graph[graph] for graph in runs.graphs])
        if self.camps is None:
            return None
        keys = fold(fold(runs.start_keys, TASTES), _DEAL)[:, None]
        order = fold(keys, np.arange(agents)).argsort(kind="stable")
        if isinstance(self.camps, tuple):
            return np.repeat(np.arange(len(names)), self._sizes(agents))[order]
        return order % len(names)

    def _sizes(self, agents: int) -> np.ndarray:
        """Return the number of agents in each of some listed camps. A lone learner is a camp."""
        ends = np.cumsum(np.array(self.camps, float))
        sizes = np.diff(np.floor(agents * ends / ends[-1] + 0.5).astype(int), prepend=0)
        require(
            agents == 1 or sizes.all(),
            f"bandit.tastes.camps leaves camp {sizes.argmin()} with none of the {agents:,} agents; "
            "give it a larger part",
        )
        return sizes if agents > 1 else np.ones(1, int)

    def _numbered(self, graph: Graph, names: list[str]) -> np.ndarray:
        """Return the place of each agent's value of `by` among the camps' names."""
        values = self._values_in(graph)
        require(
            set(values) <= set(names),
            f'"{self.by}" has other values in some runs than in others; let every graph have the '
            "same camps",
        )
        return np.searchsorted(names, values)

    def _values_in(self, graph: Graph) -> list[str]:
        """Return each agent's value of `by` as text, or raise `InputError` if one has none."""
        if graph.agents == 1:  # a lone learner is a camp, and needs no table
            return ["0"]
        with located(self.key("by")):
            if self.by not in graph.attributes:
                raise unknown("node attribute", self.by, graph.attributes)
            values = graph.attributes[self.by].tolist()
            for label, value in zip(graph.labels.tolist(), values, strict=True):
                require(
                    value is not None and value == value and value != "",
                    f'node "{label}" has no "{self.by}"; give every node one',
                )
        return [f"{x:.0f}" if isinstance(x, float) and x % 1 == 0 else str(x) for x in values]
