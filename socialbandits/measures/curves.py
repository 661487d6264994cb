"""A curve: the mean over runs of something that each group has in each round."""

from collections import defaultdict
from typing import Any

import numpy as np

from socialbandits.analysis.moments import mean_and_sd, sums_of
from socialbandits.analysis.rounds import curve_rounds
from socialbandits.measures.outcome import CURVE, Chunk, Outcome
from socialbandits.world.batch import Batch
from socialbandits.world.setting import Setting


def _usual_size(name: str, setting: Setting, rounds: int) -> float:
    bandit = setting.bandit
    return {"regret": rounds * bandit.typical_gap, "reward": bandit.typical_reward}.get(name, 1)


class Curve:
    """Sums one batch's values. Its columns are all agents, and then each group if there are any."""

    def __init__(self, name: str, batch: Batch, rounds: int) -> None:
        self.rounds = curve_rounds(rounds)
        self._name, self._usual = name, _usual_size(name, batch.setting, rounds)
        sizes = batch.group_sizes
        self._sizes = np.maximum(1, [sizes.sum(), *sizes] if len(sizes) > 1 else sizes)
        shape = 4, len(self.rounds), len(self._sizes)
        self._sums: dict[int, Any] = defaultdict(lambda: np.zeros(shape, np.int64))

    def add(self, rounds: np.ndarray, totals: np.ndarray) -> None:
        """`totals` is [round, run, group]. `rounds` must skip none of the curve's."""
        start, stop = np.searchsorted(self.rounds, [rounds[0], rounds[-1] + 1])
        if start == stop:
            return
        if stop - start < len(rounds):
            totals = totals[np.searchsorted(rounds, self.rounds[start:stop])]
        if totals.shape[2] > 1:
            of_all = np.ascontiguousarray(totals).sum(axis=2, keepdims=True)
            totals = np.concatenate([of_all, totals], axis=2)
        for rung, sums in sums_of(totals.swapaxes(1, 2), self._sizes, self._usual):
            self._sums[rung][:, start:stop] = sums

    def results(self) -> Chunk:
        return {f"{CURVE}{self._name}/{rung}": sums for rung, sums in self._sums.items()}


def curve_of(outcome: Outcome, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the standard deviation over runs, as [round, column]."""
    setting, size = outcome.condition.setting, outcome.condition.size
    sums = {int(rung): each for rung, each in outcome.named(f"{CURVE}{name}/").items()}
    return mean_and_sd(sums, size.runs, _usual_size(name, setting, size.rounds))
