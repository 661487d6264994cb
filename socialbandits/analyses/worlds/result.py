"""The result of `worlds`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from socialbandits.analyses.worlds import overview
from socialbandits.errors import unknown
from socialbandits.results.base import BaseResult
from socialbandits.results.report.picture import Picture
from socialbandits.study.records import Records

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Worlds(BaseResult[Records]):
    """How far the same start leads to the same end, as `worlds` returns it.

    The main table is `"worlds"`. It has a row for each condition, with `unpredictability`,
    `same_leader` and their intervals. `"explained"` has the share of the variance in followers that
    goes with each trait, each group, arrival, the starting position and the whole start.
    `"differences"` pairs each condition with its baseline and its null model. `"starts"` has a row
    for each start, and `"shares"` one for each world and agent of start 0.
    """

    _contents_class, _summary = Records, "worlds"

    def plot(
        self, ax: "Axes | None" = None, *, condition: str | int | None = None, against: str = ""
    ) -> "Axes":
        """Draw each agent's share of all follows, in every world of start 0.

        Args:
            ax: Where to draw; by default a new figure.
            condition: Its name, its label or its `point`; by default the first.
            against: A trait, `"arrival_round"`, `"group"` or `"followers_at_start"`; by default
                the first there is.

        Returns:
            The axes.
        """
        from socialbandits.analyses.worlds.figures import draw_shares
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        records, point = self._contents, self._contents.point_of(condition or 0)
        traits = overview.traits_in(records, point)
        if against and against not in traits:
            raise unknown("trait", against, traits)
        ax = given_or_new(ax)
        draw_shares(ax, records.rows("shares", point), against or traits[0], records.label(point))
        legend(ax)
        return legible(ax)

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield what is printed: the main measures, and what explains who is followed."""
        yield overview.headline(self._contents)
        yield "The variance in followers that is explained by"
        yield overview.explained(self._contents)

    def _pictures(self) -> Iterator[Picture]:
        """Yield the figures of the worlds."""
        return overview.pictures_of(self._contents)
