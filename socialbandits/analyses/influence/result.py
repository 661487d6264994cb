"""The result of `influence`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from socialbandits.analyses.influence import centrality
from socialbandits.errors import unknown
from socialbandits.results.base import BaseResult
from socialbandits.results.contents import Contents
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.picture import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PRINTED = 20


class Influence(BaseResult[Contents]):
    """Agents ranked by the effect of forcing them onto one arm, as `influence` returns them.

    The main table is `"influence"`. It has a row for each agent, most influential first. `effect`
    is the change in the mean regret of all other agents. The 95% intervals of the effects hold all
    at once, and so do those of the ranks.
    """

    _summary = "influence"

    def predictors(self) -> pd.DataFrame:
        """Return how well centrality predicts influence.

        Returns:
            The rank correlation of followers, PageRank and betweenness with influence.
        """
        return self.table("predictors")

    def plot(self, ax: "Axes | None" = None, *, against: str = "followers") -> "Axes":
        """Draw each agent's influence against its centrality.

        Args:
            ax: Where to draw; by default a new figure.
            against: `"followers"`, `"pagerank"` or `"betweenness"`.

        Returns:
            The axes.
        """
        from socialbandits.analyses.influence.figures import draw_influence
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        if against not in centrality.CENTRALITIES:
            raise unknown("centrality", against, centrality.CENTRALITIES)
        ax, row = given_or_new(ax), centrality.CENTRALITIES.index(against)
        draw_influence(ax, self.summary(), against, self.predictors()["correlation"][row])
        legend(ax)
        return legible(ax)

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield what is printed: the top of the ranking, and how well centrality predicts it."""
        table = self.summary()
        yield readable(table.head(_MOST_PRINTED).drop(columns="verdict", errors="ignore"))
        if len(table) > _MOST_PRINTED:
            yield f"… and {len(table) - _MOST_PRINTED} more"
        yield readable(self.predictors())

    def _pictures(self) -> Iterator[Picture]:
        """Yield the figure of influence against centrality."""
        from socialbandits.analyses.influence.figures import influence_figure

        figure = influence_figure(self.summary(), self.predictors(), self._contents.title)
        shows = centrality.CENTRALITIES
        yield Picture("influence", "Influence against centrality", figure, shows=shows)
