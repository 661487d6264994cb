"""Who follows whom: for each person, a conditional logit on what everyone else just chose.

People who learn the same arms come to agree without watching anyone. So the logit also holds what
the person's own rewards and habits say of each arm, and a tie is what is left beyond those.
"""

from math import inf, nan
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from socialbandits.analyses.fitting.games import Game, Person
from socialbandits.analyses.ties.misfit import TESTS, longer_history, score_tests
from socialbandits.policies.baselines import delta_rule
from socialbandits.world.mind import NO_ARM

_RATES = (0.05, 0.1, 0.2, 0.35, 0.6, 0.9)  # of learning; each person gets the likeliest
# Precisions of normal priors on the weights. A person's own record is left almost free, so that
# others get no credit for what it can explain.
_RIDGE, _OWN_RIDGE = 2.0, 1e-4


class TieWeights(NamedTuple):
    """On one person, of each other seat in order."""

    weight: np.ndarray  # the log-odds that their last choice adds to an arm
    z: np.ndarray
    occasions: np.ndarray  # the person's choices that came just after one of theirs
    misfit: np.ndarray  # not by seat: z for each test of whether older choices matter too


class Logit(NamedTuple):
    """A fitted conditional logit."""

    loss: float
    weights: np.ndarray
    hessian: np.ndarray


def tie_weights(arms: int, person: Person) -> TieWeights:
    """Return how strongly each other player's last choice predicts one person's next."""
    game, seat = person
    rows = np.flatnonzero(game.by_person[1:, seat]) + 1
    others = [other for other in range(len(game.players)) if other != seat]
    theirs = game.arms[rows - 1][:, None, others] == np.arange(arms)[:, None]  # [row, arm, other]
    if not len(rows):
        none = np.zeros(len(others), int)
        return TieWeights(none, none, none, np.full(TESTS, nan))
    habits, values = _own_record(game, seat, arms)
    likings = np.broadcast_to(np.eye(arms), (len(rows), arms, arms))
    ridge = np.repeat([_RIDGE, _OWN_RIDGE], [len(others) + arms, habits.shape[2] + values.shape[3]])
    chosen = game.arms[rows, seat]

    def features(rate: int) -> np.ndarray:
        return np.dstack([theirs, likings, habits[rows], values[rows, :, rate]])

    logits, start = [], np.zeros(len(ridge))
    for rate in range(len(_RATES)):
        logits.append(_fit(features(rate), chosen, ridge, start))
        start = logits[-1].weights
    rate = int(np.argmin([logit.loss for logit in logits]))
    weights = logits[rate].weights[: len(others)]
    errors = np.sqrt(np.diag(np.linalg.inv(logits[rate].hessian)))[: len(others)]
    added = longer_history(game, seat, arms, weights)[rows - 1]
    misfit = _misfit(features(rate), added, chosen, logits[rate].weights)
    return TieWeights(weights, weights / errors, theirs.sum(axis=(0, 1)), misfit)


def _misfit(
    features: np.ndarray, added: np.ndarray, chosen: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the z of a score test for adding each of some features to a fitted logit."""
    chances, both = softmax(features @ weights, axis=1), np.dstack([features, added])
    gradient = both[np.arange(len(chosen)), chosen].sum(axis=0) - np.tensordot(chances, both, 2)
    return score_tests(gradient, _information(both, chances))


def _information(features: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Return the Fisher information of a conditional logit."""
    chances = chances[..., None]
    spread = np.sqrt(chances) * (features - (chances * features).sum(axis=1, keepdims=True))
    return np.tensordot(spread, spread, ([0, 1], [0, 1]))


def _own_record(game: Game, seat: int, arms: int) -> tuple[np.ndarray, np.ndarray]:
    """Return features of a person's own habits and rewards before each round.

    The habits are [row, arm, feature], and the Q-values [row, arm, rate, part].

    One part is what was learnt, and the other what is left of the first guess. The logit weighs
    them apart, since nobody knows what a person expected of an arm.
    """
    paid = game.rewards[game.arms[:, seat] != NO_ARM, seat]
    rewards = (game.rewards[:, seat] - paid.mean()) / (paid.std() if np.ptp(paid) else inf)
    rates = np.array(_RATES)
    plays, wins, last = np.zeros((3, arms))
    q, habits, values = np.zeros((arms, len(_RATES))), [], []
    for row, arm in enumerate(game.arms[:, seat].tolist()):
        bonus = np.sqrt(np.log(row + 1) / plays.clip(1))
        habits.append(
            np.column_stack([last, plays == 0, np.log1p(plays), wins / plays.clip(1), bonus])
        )
        values.append(np.dstack([q, (1 - rates) ** plays[:, None]]))
        if arm != NO_ARM:
            plays[arm], wins[arm], last = (
                plays[arm] + 1,
                wins[arm] + rewards[row],
                np.eye(arms)[arm],
            )
            q[arm] = delta_rule(q[arm], rewards[row], rates)  # type: ignore[arg-type]
    return np.array(habits), np.array(values)


def _fit(features: np.ndarray, chosen: np.ndarray, ridge: np.ndarray, start: np.ndarray) -> Logit:
    """Fit a conditional logit with a ridge penalty."""
    features = features - features[np.arange(len(chosen)), chosen][:, None]  # the choice scores 0

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(features @ weights, axis=1)
        loss = ridge @ weights**2 / 2 - logs[np.arange(len(chosen)), chosen].sum()
        return loss, ridge * weights + np.tensordot(np.exp(logs), features, 2)

    def hessian(weights: np.ndarray) -> np.ndarray:
        return np.diag(ridge) + _information(features, softmax(features @ weights, axis=1))

    found = minimize(loss_and_gradient, start, jac=True, hess=hessian, method="trust-exact")
    return Logit(found.fun, found.x, hessian(found.x))
