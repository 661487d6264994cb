"""The result of `fit`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.fitting import findings
from socialbandits.errors import notify, require, unknown
from socialbandits.results.base import BaseResult
from socialbandits.results.contents import Contents
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.picture import Picture
from socialbandits.world.policy import Policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OF_RECOVERY = ("recovery", "recovered", "confusion")


@dataclass(frozen=True)
class FitContents(Contents):
    """The tables of a fit, with what is known of its recording."""

    FACTS = ("recording", "why_no_best_arm", "method")

    recording: str = ""  # its size, in words
    why_no_best_arm: str = ""
    method: dict[str, Any] | None = None


class Fit(BaseResult[FitContents]):
    """Policies fitted to each person in a recording, as `fit` returns them.

    The main table is `"comparison"`. It has a row for each policy, the lowest BIC first.
    """

    _contents_class, _summary = FitContents, "comparison"

    def table(self, name: str | None = "fits") -> pd.DataFrame:
        """Return any of the fit's tables.

        Args:
            name: `"fits"` has a row for each person and policy, and `"parameters"` sums those up.
                `"best_arm"` sets people beside their simulated selves. After `recover=True`,
                there are also `"recovery"`, `"recovered"` and `"confusion"`.

        Returns:
            A copy of the table.
        """
        contents = self._contents
        if name == "best_arm":
            require(not contents.why_no_best_arm, contents.why_no_best_arm)
            self._add_best_arm()
        if name in _OF_RECOVERY:
            require(name in contents.tables, f'for the table "{name}", fit with recover=True')
        return super().table(name)

    def population(self, policy: str | None = None, *, new: bool = False) -> Policy:
        """Return the fitted people as one policy, to be played on any network.

        A loaded fit has run no policy's code, and so gives none. Its folder has the population
        as a scenario, in `population.toml`.

        Args:
            policy: Its name in the tables; by default the one with the lowest BIC.
            new: Draw others like them, from the group's prior. By default each agent is one of
                the people, and nobody comes twice until all have come.

        Returns:
            The policy, with a `Draw` for each parameter that was fitted.
        """
        require(
            self._analysis,
            f"a loaded fit holds tables alone; run the population.toml in {self._folder}, or call "
            "fit again with that folder as out, which reuses its saved work",
        )
        found, notices = self._analysis.population(self._label(policy), new)
        notify(*notices)
        return found

    def plot(self, ax: "Axes | None" = None, *, policy: str | None = None) -> "Axes":
        """Draw people's share of the best arm beside that of their fitted selves.

        Args:
            ax: Where to draw; by default a new figure.
            policy: Its name in the tables; by default the one with the lowest BIC.

        Returns:
            The axes.
        """
        from socialbandits.analyses.fitting.figures import draw_best_arm
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        table, label = self.table("best_arm"), self._label(policy)
        draw_best_arm(ax := given_or_new(ax), table[table["policy"] == label])
        legend(ax)
        return legible(ax)

    def _label(self, policy: str | None) -> str:
        """Return a fitted policy's name, checked; for None, that of the lowest BIC."""
        labels = self.summary()["policy"].tolist()
        if policy is not None and not (isinstance(policy, str) and policy in labels):
            raise unknown("fitted policy", policy, labels)
        return policy or labels[0]

    def _add_best_arm(self) -> None:
        """Add the table `best_arm`, which a fit in memory puts off since it takes a while."""
        if self._analysis:
            self._analysis.add_best_arm(self._contents.tables)

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield what is printed: the comparison, the parameters, any recovery, and the verdict."""
        tables = self._contents.tables
        yield self._contents.recording
        yield findings.comparison(tables)
        if len(tables["parameters"]):
            yield findings.parameters(tables)
        if len(tables.get("recovery", ())):
            yield readable(tables["recovery"], ["coverage"])
        if len(tables.get("confusion", ())) > 1:
            yield findings.confusion(tables)
        yield findings.verdict(tables)

    def _pictures(self) -> Iterator[Picture]:
        """Yield the figures of the fit."""
        self._add_best_arm()
        return findings.pictures_of(self._contents.tables)
