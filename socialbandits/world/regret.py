"""Regret, reckoned from counts of plays."""

from typing import Any

import numpy as np

NEAR_BEST = 0.05 + 1e-12  # 0.55 is within 0.05 of 0.6, though not in floating point


def gaps_of(means: np.ndarray, launched: int | None = None) -> np.ndarray:
    """What a play of each arm adds to regret. Only the first `launched` arms can be the best."""
    return means[..., :launched].max(axis=-1, keepdims=True) - means


def regret_of(plays: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Pseudo-regret, with arms on the last axis.

    The arms are added in order, so the result never depends on the shape of a batch.
    """
    regret = plays[..., 0] * gaps[..., 0]
    for arm in range(1, plays.shape[-1]):
        regret += plays[..., arm] * gaps[..., arm]
    return regret


class Ledger:
    """The regret of some agents or groups in each run, over a span with the same means."""

    def __init__(self, gaps: np.ndarray, plays_before: Any = 0, regret_before: Any = 0.0) -> None:
        self.gaps = gaps  # [run, arm]
        self.plays_before, self.regret_before = plays_before, regret_before

    def regret(self, plays: np.ndarray) -> np.ndarray:
        """`plays` is [run, agent or group, arm], counted from round 1 into the span."""
        within = plays - self.plays_before if np.ndim(self.plays_before) else plays
        return self.regret_before + regret_of(within, self.gaps[:, None])

    def next_span(self, gaps: np.ndarray, plays: np.ndarray) -> "Ledger":
        return Ledger(gaps, plays, self.regret(plays))
