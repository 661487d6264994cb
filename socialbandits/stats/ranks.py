"""Ranks, and their correlation."""

import numpy as np
import pandas as pd


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Return `above / below`, with NaN where `below` is not above 0."""
    return above / np.where(below > 0, below, np.nan)


def ranks(values: np.ndarray) -> np.ndarray:
    """Return the ranks within each row, from 1; ties share their mean rank."""
    return pd.DataFrame(values).rank(axis=1).to_numpy()


def rank_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation of two arrays, row by row; NaN where a row is constant."""
    return correlation_of_ranks(ranks(first), ranks(second))


def correlation_of_ranks(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation, row by row, of arrays that are ranks already."""
    middle = (first.shape[1] + 1) / 2
    a, b = first - middle, second - middle
    return ratio((a * b).sum(axis=1), np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)))
