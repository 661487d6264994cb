"""What the parallel worlds of one start have in common. `followers` is always [world, agent]."""

from math import nan

import numpy as np


def shares_of(followers: np.ndarray) -> np.ndarray:
    """Return each agent's share of all follows; 0 in a world where nobody watches anyone."""
    return followers / followers.sum(axis=1, keepdims=True).clip(1)


def unpredictability(followers: np.ndarray) -> float:
    """Return the mean gap between an agent's shares in two worlds (Salganik and others 2006)."""
    worlds = len(followers)
    steps = np.diff(np.sort(shares_of(followers), axis=0), axis=0).mean(axis=1)
    below = np.arange(1, worlds)  # a step lies between every world below it and every one above
    return float(steps @ (below * (worlds - below))) / (worlds * (worlds - 1) / 2)


def same_leader(followers: np.ndarray) -> float:
    """Return the share of pairs of worlds with the same most followed agent, ties split evenly."""
    leads = followers == followers.max(axis=1, keepdims=True)
    return between_worlds(leads / leads.sum(axis=1, keepdims=True))


def fixed_by_start(followers: np.ndarray) -> float:
    """Return the share of the variance in followers that repeats from world to world."""
    centred = centred_rows(followers)
    return share_of_variance(between_worlds(centred), centred)


def centred_rows(followers: np.ndarray) -> np.ndarray:
    """Return each world's followers, less that world's mean."""
    return followers - followers.mean(axis=1, keepdims=True)


def between_worlds(rows: np.ndarray) -> float:
    """Return the mean dot product of two different rows."""
    products = (rows * (rows.sum(axis=0) - rows)).sum()
    return float(products) / (len(rows) * (len(rows) - 1))


def share_of_variance(squares: float, centred: np.ndarray) -> float:
    """Return a sum of squares as a share of a world's mean total; NaN if that is 0."""
    total = float((centred**2).sum()) / len(centred)
    return squares / total if total else nan
