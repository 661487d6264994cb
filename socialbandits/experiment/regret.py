"""Regret over time, regret at the end, and lock-in."""

import numpy as np

from socialbandits.experiment.ledger import Ledger, Meter, evenly_spaced
from socialbandits.experiment.moments import sums_of
from socialbandits.setting import Stretch

_NEAR_BEST = 0.05 + 1e-12  # 0.55 is within 0.05 of 0.6, though not in floating point
_EVERY_ROUND_UP_TO = 1000


def curve_rounds(rounds: int) -> np.ndarray:
    if rounds <= _EVERY_ROUND_UP_TO:
        return np.arange(1, rounds + 1)
    early = np.geomspace(1, rounds, 200)[:-1].round().astype(int)
    return np.union1d(early, evenly_spaced(rounds, 500))


def late_rounds(rounds: int) -> int:
    """The last tenth of the rounds, over which lock-in is judged."""
    return -(-rounds // 10)


def locked_in(good_plays: np.ndarray, agents: int, rounds: int) -> np.ndarray:
    return good_plays * 100 < agents * late_rounds(rounds)


class RegretMeter(Meter):
    def __init__(self, ledger: Ledger, rounds: int) -> None:
        super().__init__(ledger, rounds)
        self._late_after = rounds - late_rounds(rounds)
        self.stops = {self._late_after}
        self._curve_rounds = curve_rounds(rounds)
        self._curve: list[np.ndarray] = []
        self._sizes = np.bincount(ledger.runs.membership[0], minlength=len(ledger.setting.policies))
        self._group_plays = ledger.group_plays
        self._good_plays = np.zeros(ledger.group_plays.shape[:2], int)

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        ledger = self.ledger
        totals = ledger.group_regret(stretch.group_plays)
        if marks[-1] not in self._curve_rounds:  # only a stretch's last mark can be off the curve
            totals = totals[:-1]
        everyone = totals.sum(axis=2, keepdims=True) / self._sizes.sum()
        if len(self._sizes) > 1:
            everyone = np.concatenate([everyone, totals / np.maximum(1, self._sizes)], axis=2)
        self._curve.append(sums_of(everyone, self.rounds))
        if ledger.round > self._late_after:
            played = ledger.group_plays - self._group_plays
            self._good_plays += (played * (ledger.gaps <= _NEAR_BEST)[:, None]).sum(axis=2)
        self._group_plays = ledger.group_plays

    def results(self) -> dict[str, np.ndarray]:
        ledger = self.ledger
        least_bad_gap = np.where(ledger.gaps > _NEAR_BEST, ledger.gaps, np.inf).min(axis=1)
        degrees = ledger.runs.degrees()
        watching = np.array(["actions" in policy.sees() for policy in ledger.setting.policies])
        return {
            "curve": np.concatenate(self._curve, axis=1),
            "group/regret": ledger.group_regret(ledger.group_plays),
            "group/good_plays": self._good_plays,
            "run/cost_of_lock_in": np.nan_to_num(least_bad_gap, posinf=0) * self.rounds,
            "run/watch_nobody": (watching[ledger.runs.membership] & (degrees == 0)).sum(axis=1),
            "agent/group": ledger.runs.membership.astype(np.int16),
            "agent/degree": degrees.astype(np.int32),
            "agent/followers": ledger.followers().astype(np.int32),
            "agent/regret": ledger.regret(),
            "agent/favourite_arm": ledger.plays().argmax(axis=2).astype(np.int16),
        }
