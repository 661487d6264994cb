"""Tastes, as a study describes them."""

from dataclasses import dataclass

import numpy as np

from socialbandits.core.components import Component, Count, Spread
from socialbandits.core.graph import Graph
from socialbandits.errors import located, require, unknown


@dataclass(frozen=True)
class Tastes(Component):
    """Gives each agent means of its own: the run's, plus a normal draw for each arm.

    They are reflected at the ends of the range of rewards. An agent's regret is then against its
    own best arm.

    Attributes:
        sd: The standard deviation of the draws.
        camps: Agents are dealt evenly into so many camps, and a camp shares one draw.
        by: In place of `camps`, the node attribute whose values are the camps.

    Examples:
        >>> import socialbandits as sb
        >>> two_camps = sb.Bernoulli(arms=10, tastes=sb.Tastes(0.2, camps=2))
    """

    role = "bandit.tastes"
    sd: Spread
    camps: Count | None = None
    by: str | None = None

    def validate(self) -> None:
        """Raise `InputError` if the camps are given in two ways."""
        require(
            self.camps is None or self.by is None,
            "bandit.tastes has both camps and by; give a number of camps, or an attribute",
        )

    def camps_in(self, graph: Graph) -> np.ndarray:
        """Number each agent's value of the attribute `by`, or raise `InputError` if one has none.

        Args:
            graph: The network of a run.

        Returns:
            Each agent's camp, from 0, in the order of the values' text.
        """
        if self.by is None or graph.agents == 1:  # a lone learner is a camp, and needs no table
            return np.zeros(graph.agents, np.int64)
        with located(self.key("by")):
            if self.by not in graph.attributes:
                raise unknown("node attribute", self.by, graph.attributes)
            values = graph.attributes[self.by].tolist()
            for label, value in zip(graph.labels.tolist(), values, strict=True):
                require(
                    value is not None and value == value and value != "",
                    f'node "{label}" has no "{self.by}"; give every node one',
                )
        texts = [f"{x:.0f}" if isinstance(x, float) and x % 1 == 0 else str(x) for x in values]
        return np.unique(texts, return_inverse=True)[1]
