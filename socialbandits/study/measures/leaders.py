"""Follows who is most followed, and when followers concentrate, through every revision of arcs."""

import numpy as np


class Leaders:
    """Counts each run's changes of leader, and finds when a tenth first hold half the follows.

    It begins with each agent's followers before round 1, as [run, agent]. One who is not there
    has −1.
    """

    def __init__(self, followers: np.ndarray) -> None:
        self._leader = followers.argmax(axis=1)
        self.spells = np.ones(len(followers))  # of one agent as the most followed
        self.concentration_round = np.where(_is_concentrated(followers), 0, np.nan)

    def see(self, rounds: np.ndarray, followers: np.ndarray) -> None:
        """Update both from the followers after some rounds, as [round, run, agent].

        A tie unseats nobody.
        """
        runs = np.arange(followers.shape[1])
        for now, most, top in zip(followers, followers.max(2), followers.argmax(2), strict=True):
            unseated = now[runs, self._leader] < most
            self._leader[unseated] = top[unseated]
            self.spells += unseated
        if len(rounds) and (waiting := np.isnan(self.concentration_round)).any():
            held = _is_concentrated(followers[:, waiting])
            first = np.where(held.any(axis=0), rounds[held.argmax(axis=0)], np.nan)
            self.concentration_round[waiting] = first


def _is_concentrated(followers: np.ndarray) -> np.ndarray:
    """Return whether a tenth of the agents, who are the last axis, hold half the follows."""
    tenth = ((followers >= 0).sum(axis=-1, keepdims=True) + 9) // 10
    widest, counts = max(1, tenth.max()), followers.clip(0)
    top = np.partition(counts, -widest)[..., -widest:]
    if tenth.min() < widest:
        top = np.sort(top)[..., ::-1] * (np.arange(widest) < tenth)
    return 2 * top.sum(axis=-1) >= counts.sum(axis=-1).clip(1)
