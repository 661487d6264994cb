"""Takes a user's own measures: functions of a run that return a number or a series."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import InputError, require
from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import Sample, mean_of
from socialbandits.stats.lock_in import SAFE, at_risk
from socialbandits.stats.rounds import curve_rounds
from socialbandits.study.measures.base import Column
from socialbandits.study.measures.outcome import Outcome, check_one_shape, joined
from socialbandits.study.measures.plays import Recorder, Run
from socialbandits.study.measures.withheld_attributes import UsedWithheld
from socialbandits.study.records import Records
from socialbandits.world.mind import NO_ARM
from socialbandits.world.regret import gaps_of, least_bad_arm


class UserMeasures(Recorder):
    """Calls each of the user's measures on every run, and reports their means.

    A measure's values are "own/NAME": [run] for a number, and [run, step] for a series.
    """

    order = 99
    heading = "Your measures"

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the user gave any measures."""
        return bool(condition.measures)

    def results(self) -> Chunk:
        """Return each measure's value for every run, and for a run that locked in if one could."""
        results = {}
        for name in self.condition.measures:
            # Each gets a `Run` of its own, so that none can change what another sees.
            values = [self._measure(name, Run(self, place)) for place in range(len(self.starts))]
            results[f"own/{name}"] = self._thinned(joined(f"own/{name}", [x[None] for x in values]))
            results[f"length/{name}"] = np.array([value.size for value in values])
            if self.batch.runs.numbers[0] == 0 and (run := self._locked_in_run()):
                with suppress(InputError):  # it need have no value for a run that was not played
                    if (value := self._measure(name, run)).shape == values[0].shape:
                        results[f"when_locked_in/{name}"] = self._thinned(value[None])
        return results

    def _measure(self, name: str, run: Run) -> np.ndarray:
        """Return one measure's value for a run, withholding attributes that it does not name."""
        network = self.condition.setting.network
        if network.kind in ("", "file", "contacts") and not network.random:
            run._named = self.condition.attributes
        return _value(name, self.condition.measures[name], run)

    def _thinned(self, values: np.ndarray) -> np.ndarray:
        """Return series that have a value for each round at only the rounds that curves keep."""
        is_by_round = values.shape[1:] == (self.rounds,)
        return values[:, curve_rounds(self.rounds) - 1] if is_by_round else values

    @cached_property
    def _at_risk(self) -> np.ndarray:
        """Return which agents of the first run could lock in together, as `at_risk` gives."""
        return at_risk(self.condition, self.batch.runs.membership[0])

    def _locked_in_run(self) -> Run | None:
        """Return the first run as it would be had it locked in, if it could have."""
        parts, opening = self._at_risk, self.batch.setting.bandit.first_arms
        if (parts == SAFE).all():
            return None
        run, agents = Run(self, 0), parts == np.bincount(parts[parts != SAFE]).argmax()
        own = run.own_means[agents]
        arms = least_bad_arm(gaps_of(own), opening)
        if self.batch.setting.has("gives_own_means"):
            paid, lost = (each[np.arange(len(own)), arms] for each in (own, gaps_of(own)))
        else:
            means = run.means_by_round()[opening:]
            paid, lost = means[:, arms], gaps_of(means)[:, arms]
        played = run.actions[opening:, agents] != NO_ARM
        run.actions[opening:, agents] = np.where(played, arms, NO_ARM)
        run.rewards[opening:, agents], run.losses[opening:, agents] = played * paid, played * lost
        run.regret = run.losses.sum(axis=0)
        return run

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the table of each series' mean by step, noting measures that lack values."""
        for name, values in outcome.named("own/").items():
            if missing := np.isnan(values).sum(axis=0).max():
                where = "in" if values.ndim == 1 else "at some steps in up to"
                notices.append(
                    f'the measure "{name}" has no value {where} {missing:,} of {len(values):,} '
                    "runs, and is averaged over the others"
                )
        rows = [
            {"measure": name, "step": step, "defined_runs": len(sample.defined)}
            | mean_of(sample).columns("value")
            for name, series in series_of(outcome).items()
            for step, sample in series.items()
        ]
        return {"series": pd.DataFrame(rows)} if rows else {}

    @classmethod
    def columns_in(cls, records: Records) -> dict[str, Column]:
        """Return a column for each of the user's measures in a study."""
        meanings = records.users_measures
        return {
            name: Column(meaning, picture=f"measure-{name}") for name, meaning in meanings.items()
        }

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield a figure of each of the user's measures: dots for a number, lines for a series."""
        from socialbandits.study.figures.series import dots_figure, series_figure

        summary = records.tables["summary"]
        for name in cls.columns_in(records):
            if name in summary:
                figure = dots_figure(records, records.whole_rows(), [name])
            else:
                table = records.tables["series"]
                rows = table[table["measure"] == name].rename(columns={"step": "round"})
                ends = rows.groupby("point")["round"].max().items()
                by_round = all(end == records.conditions[point]["rounds"] for point, end in ends)
                figure = series_figure(
                    records, rows, "value", name, "Round" if by_round else "Step"
                )
            yield Picture(f"measure-{name}", name, figure, shows=(name,))

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the names of all the user's measures, to print beside regret."""
        return list(cls.columns_in(records))

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        """Return the user's first two measures, on which the report opens."""
        return cls.headlines(records)[:2]


def own_sample(outcome: Outcome, name: str, step: Any = ...) -> Sample:
    """Return each run's value of a measure, or of one step of a series, counted from 0."""
    values = outcome.arrays[f"own/{name}"][:, step].astype(float, copy=False)
    sample = Sample(values, is_share=True)  # which counts only if all are 0 or 1
    when_locked_in = outcome.arrays.get(f"when_locked_in/{name}")
    return sample if when_locked_in is None else sample.allowing(float(when_locked_in[0, step]))


def series_of(outcome: Outcome) -> dict[str, dict[int, Sample]]:
    """Return, for each measure that is a series, the sample of runs at each step from 1."""
    found, rounds = {}, outcome.condition.size.rounds
    for name, values in outcome.named("own/").items():
        if values.ndim == 2:
            lengths = np.unique(outcome.arrays[f"length/{name}"]).tolist()
            check_one_shape(name, [(length,) for length in lengths])
            steps = curve_rounds(rounds) if lengths == [rounds] else np.arange(lengths[0]) + 1
            found[name] = {t: own_sample(outcome, name, at) for at, t in enumerate(steps.tolist())}
    return found


def check_same_sort(so_far: dict[str, int], dimensions: dict[str, int]) -> None:
    """Raise `InputError` if a measure is a number in one condition and a series in another.

    `so_far` holds each measure's dimensions in earlier conditions, and is updated.
    """
    for name, count in dimensions.items():
        require(
            so_far.setdefault(name, count) == count,
            f'the measure "{name}" returned a number in one condition and a series in another; '
            "return the same sort in all",
        )


def meanings_of(condition: Condition) -> dict[str, str]:
    """Return what each of the user's measures means: the first line of its docstring."""
    docs = {name: inspect.isfunction(f) and f.__doc__ for name, f in condition.measures.items()}
    return {
        name: (doc or "").strip().partition("\n")[0].rstrip(".") or "A measure of your own"
        for name, doc in docs.items()
    }


def _value(name: str, function: Callable, run: Run) -> np.ndarray:
    """Return a measure of one run, checked, as an array."""
    what = f'the measure "{name}"'
    try:
        returned: Any = function(run)
    except UsedWithheld as used:
        raise InputError(
            f'{what} uses the node attribute "{used}" without naming it, and a result keeps only '
            f'those that are named. Write the name in its code, as in data["{used}"]'
        ) from None
    except Exception as error:
        raise InputError(
            f"{what} raised {type(error).__name__} ({error}) on run {run.run}; to try it alone, "
            "run the study without it and call it on result.history()"
        ) from error
    try:
        value = np.asarray(returned)
        if value.dtype == object and not any(isinstance(each, str) for each in value.flat):
            value = value.astype(float)  # None becomes NaN
        is_numeric = value.dtype.kind in "biuf"
    except (TypeError, ValueError, OverflowError):
        is_numeric = False
    if not is_numeric or value.ndim > 1 or not value.size:
        found = f"an array of shape {value.shape}" if is_numeric else f"a {type(returned).__name__}"
        raise InputError(
            f"{what} returned {found} on run {run.run}; return a number, or a flat list of numbers"
        )
    value = value.astype(bool if value.dtype == bool else float)
    require(
        not np.isinf(value).any(),
        f"{what} returned infinity on run {run.run}; return NaN where there is no value",
    )
    if np.ma.isMaskedArray(returned):
        return np.where(np.ma.getmaskarray(returned), np.nan, value)
    return value
