"""Sums a value of each group in each round over runs, for its mean and deviation as a curve."""

from collections import defaultdict
from typing import Any

import numpy as np

from socialbandits.running.stores import Chunk
from socialbandits.stats.moments import mean_and_sd, sums_of
from socialbandits.stats.rounds import curve_rounds
from socialbandits.study.measures.outcome import CURVE, Outcome
from socialbandits.world.batch import Batch
from socialbandits.world.setting import Setting

_LACKING = f"{CURVE}runs lacking "


def _usual_size(name: str, setting: Setting, rounds: int) -> float:
    """Return the typical size of a curve's values, which sets the precision of their sums."""
    bandit = setting.bandit
    sizes = {"regret": rounds * bandit.typical_gap, "reward": bandit.typical_reward}
    return (sizes | {"plays": rounds}).get(name, 1)


class CurveSums:
    """Sums one batch's values. Its columns are all agents, and then each group if there are any."""

    def __init__(self, name: str, batch: Batch, rounds: int) -> None:
        self.rounds = curve_rounds(rounds)
        self._name, self._usual = name, _usual_size(name, batch.setting, rounds)
        sizes = batch.group_sizes
        self._sizes = np.maximum(1, [sizes.sum(), *sizes] if len(sizes) > 1 else sizes)
        shape = 4, len(self.rounds), len(self._sizes)
        self._sums: dict[int, Any] = defaultdict(lambda: np.zeros(shape, np.int64))
        self._lacking = np.zeros(shape[1:], np.int64)

    def add(self, rounds: np.ndarray, totals: np.ndarray, among: np.ndarray | None = None) -> None:
        """Add the totals of some rounds, [round, run, group], to the curve's sums.

        `rounds` must skip none of the curve's.

        They are divided by the groups' sizes, or by `among`. A run with nobody there has no value.
        """
        start, stop = np.searchsorted(self.rounds, [rounds[0], rounds[-1] + 1])
        if start == stop:
            return
        kept = np.searchsorted(rounds, self.rounds[start:stop])
        totals, sizes = _in_columns(totals, kept), self._sizes
        if among is not None:
            among, sizes = _in_columns(among, kept), np.ones_like(sizes)
            totals = totals / np.maximum(1, among)
            self._lacking[start:stop] = (among == 0).sum(axis=1)
        for rung, sums in sums_of(totals.swapaxes(1, 2), sizes, self._usual):
            self._sums[rung][:, start:stop] = sums

    def results(self) -> Chunk:
        """Return the sums, and the count of runs with no value, as arrays that add over chunks."""
        sums = {f"{CURVE}{self._name}/{rung}": sums for rung, sums in self._sums.items()}
        return sums | ({_LACKING + self._name: self._lacking} if self._lacking.any() else {})


def _in_columns(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Return some rounds of [round, run, group], led by the sum of the groups if there are any."""
    if len(kept) < len(values):
        values = values[kept]
    if values.shape[2] == 1:
        return values
    of_all = np.ascontiguousarray(values).sum(axis=2, keepdims=True)
    return np.concatenate([of_all, values], axis=2)


def curve_of(outcome: Outcome, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean, the standard deviation and the runs that they are over: [round, column]."""
    setting, size = outcome.condition.setting, outcome.condition.size
    sums = {int(rung): each for rung, each in outcome.named(f"{CURVE}{name}/").items()}
    runs = np.full(sums[0].shape[1:], size.runs, object) - outcome.arrays.get(_LACKING + name, 0)
    return *mean_and_sd(sums, runs, _usual_size(name, setting, size.rounds)), runs.astype(int)
