"""The order in which the agents of a run first try the arms."""

from typing import Any, Literal

import numpy as np

from socialbandits.core.randomness import OPENING, fold

Order = Literal["shuffled", "given"]


def opening_order(run_keys: Any, arms: int, all_arms: int, is_shuffled: bool) -> np.ndarray:
    """Return the arms in their order, as [run, place]. Only the first `arms` are shuffled."""
    order = np.tile(np.arange(all_arms, dtype=np.int16), (len(run_keys), 1))
    if is_shuffled:
        keys = fold(np.asarray(run_keys, np.int64), OPENING)
        order[:, :arms] = fold(keys[:, None], np.arange(arms)).argsort(axis=1, kind="stable")
    return order
