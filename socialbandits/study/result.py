"""The result of a study: its tables, its figures, and any of its runs played again."""

from collections.abc import Callable, Iterator
from functools import partial
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from socialbandits.errors import require, unknown
from socialbandits.results.base import BaseResult
from socialbandits.results.manifest import Manifest, file_digest
from socialbandits.results.report.picture import Picture
from socialbandits.results.saved_scenario import SavedScenario
from socialbandits.scenario.study import Condition
from socialbandits.study.agents_file import AGENTS, read_agents
from socialbandits.study.history import History
from socialbandits.study.records import Records
from socialbandits.study.report.leading_measures import why_wide
from socialbandits.study.report.tables import headline
from socialbandits.study.simulation.engine_choice import choose_engine

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(BaseResult[Records]):
    """The tables and figures of a study, as `simulate`, `run` and `load` return them.

    The main table is `"summary"`. It has a row for each condition and group, with regret, its
    tails, and the paired comparison with the baseline.
    """

    _contents_class, _summary = Records, "summary"
    _agent_rows: Callable[[], Iterator[pd.DataFrame]]  # in pieces, since they may not fit in memory
    _condition: Callable[[int, bool], Condition]  # given its point, and whether code is trusted

    def curves(self) -> pd.DataFrame:
        """Return how the study went, round by round.

        Returns:
            A row for each condition, group and round, with mean regret, the best-arm share and
            mean reward, and their intervals.
        """
        return self.table("curves")

    def runs(self) -> pd.DataFrame:
        """Return what each run came to.

        Returns:
            A row for each condition and run, with its value of every measure.
        """
        return self.table("runs")

    def agents(self) -> pd.DataFrame:
        """Return how each agent fared.

        Returns:
            A row for each condition, run and agent, with its regret, followers and traits.
        """
        return pd.concat(self._agent_rows(), ignore_index=True)

    def plot(
        self, ax: "Axes | None" = None, *, band: str = "interval", log: bool | None = None
    ) -> "Axes":
        """Draw regret over rounds.

        Args:
            ax: Where to draw; by default a new figure.
            band: `"interval"` for 95% intervals, or `"sd"` for one deviation above the mean.
            log: Whether regret has a log scale; by default, only if the curves lie far apart.

        Returns:
            The axes.
        """
        from socialbandits.results.report.fonts import legible
        from socialbandits.study.figures.regret import BANDS, plot_regret

        if band not in BANDS:
            raise unknown("band", band, BANDS)
        return legible(plot_regret(self._contents, ax, band, log))

    def history(
        self,
        condition: str | int | None = None,
        run: int | str = "worst",
        *,
        engine: str | None = None,
        trust_code: bool = False,
    ) -> History:
        """Play one run again, keeping every action and reward.

        Args:
            condition: Its name, its label with swept values, or its `point`. It may be left
                out if there is only one.
            run: A number from 0, or `"worst"`, `"median"` or `"best"` by the learners' regret.
            engine: `"compiled"` or `"mesa"`; both give the same history.
            trust_code: Let a loaded folder run Python files that you have not run before.

        Returns:
            Every play of that run, and its network.

        Examples:
            >>> import socialbandits as sb
            >>> result = sb.simulate(None, sb.Bernoulli([0.6, 0.4]), sb.UCB(), rounds=50, runs=5)
            >>> result.history(run="worst").actions.shape
            (50, 1)
        """
        point = self._contents.point_of(condition)
        regrets = self._contents.rows("runs", point)["compared_regret"].to_numpy()
        order = regrets.argsort(kind="stable")
        named = {"worst": regrets.argmax(), "median": order[len(order) // 2], "best": order[0]}
        number: Any = named.get(run, run) if isinstance(run, str) else run
        require(
            pd.api.types.is_integer(number) and 0 <= number < len(regrets),
            f"run is {run!r}; give a number from 0 to {len(regrets) - 1}, or {', '.join(named)}",
        )
        chosen = self._condition(point, trust_code)
        history = History(chosen, int(number), choose_engine(chosen, engine)[0])
        stored = self._contents.rows("runs", point).iloc[number]
        # Regret alone would miss another network among agents who ignore their neighbours.
        for name, found, scale in (
            ("regret", history.regret.mean(), chosen.setting.bandit.typical_gap),
            ("gini", history._gini, 1),
        ):
            require(
                pd.isna(was := stored.get(name, nan)) or abs(found - was) <= 1e-9 * (scale + was),
                f"run {number} does not play as it did ({name} {found:g}, stored {was:g}); "
                "its scenario, its code, an input file or the software has changed",
            )
        return history

    @classmethod
    def _load(cls, folder: Path, manifest: Manifest) -> Self:
        """Return the study that a folder holds, ready to read its agents and replay its runs."""
        result, path = super()._load(folder, manifest), folder.resolve() / AGENTS
        digest = manifest["sha256"].get(AGENTS) if "sha256" in manifest else file_digest(path)
        result._agent_rows = partial(read_agents, path, digest)
        result._condition = SavedScenario(folder, manifest).condition
        return result

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield what is printed: each condition's regret and main measures."""
        yield headline(self._contents)
        yield why_wide(self._contents)

    def _pictures(self) -> Iterator[Picture]:
        """Yield every figure of the study."""
        from socialbandits.study.report.page import pictures_of

        return pictures_of(self._contents)
