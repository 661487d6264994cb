"""Judges whether a target is worth following, only by what the learner could know."""

import numpy as np

FALSE_ALARM = 0.05


def cumulative(actions: np.ndarray, arms: int, amounts: np.ndarray | int = 1) -> np.ndarray:
    """Return running totals of `amounts` by the arm played, as [round, arm]."""
    totals = np.zeros((len(actions), arms))
    totals[np.arange(len(actions)), actions] = amounts
    return totals.cumsum(axis=0)


def assess(plays: np.ndarray, wins: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
    """Return the gain from copying a target, its error, and the round that flags it as poor.

    The arguments are running totals, [round, arm], of one's own plays and rewards, and of the
    target's plays.

    `gain` is what a round would earn, by one's own means, if played as the target has played
    rather than as one has. The target is flagged once some arm beats its favourite by a margin
    that grows like the iterated logarithm, since the test is repeated every round.
    """
    arms, rounds = plays.shape[1], np.arange(len(plays))
    mean, tried = wins / np.maximum(1, plays), np.maximum(1, plays)
    shift = theirs[-1] / theirs[-1].sum() - plays[-1] / plays[-1].sum()
    smooth = (wins[-1] + 1) / (plays[-1] + 2)
    favourite = theirs.argmax(axis=1)
    its_plays, its_wins = (totals[rounds, favourite][:, None] for totals in (plays, wins))
    pooled = (wins + its_wins + 1) / (plays + its_plays + 2)
    variance = pooled * (1 - pooled) * (1 / tried + 1 / np.maximum(1, its_plays))
    fewer = np.minimum(plays, its_plays)
    needed = 2 * np.log(max(1, arms - 1) * (1 + np.log(np.maximum(1, fewer))) / FALSE_ALARM)
    lead = mean - mean[rounds, favourite][:, None]
    beaten = ((fewer > 0) & (lead > np.sqrt(needed * variance))).any(axis=1)
    return {
        "gain": float(shift @ np.where(plays[-1] > 0, mean[-1], 0.5)),
        "gain_se": float(np.sqrt(shift**2 @ (smooth * (1 - smooth) / tried[-1]))),
        "flagged_round": float(beaten.argmax() + 1) if beaten.any() else np.nan,
    }
