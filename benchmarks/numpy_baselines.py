"""Six policies in batched NumPy, each written for speed. They share no code with the package.

A policy is a generator of arrays [run, agent], the arms to play. `batched` pays and counts them.
"""

from math import log, sqrt

import numpy as np


class Crowd:
    """The counts of all runs, as [run, agent, arm]. `at` are the flat places of the last plays."""

    def __init__(self, adjacency, arms):
        self.adjacency, self.degree = adjacency, adjacency.sum(axis=2, keepdims=True)
        self.plays, self.wins, self.mean = np.zeros((3, *adjacency.shape[:2], arms))
        self.rng, self.shape, self.arms = np.random.default_rng(0), self.plays.shape, arms
        self.t, self.at, self.reward = 1, np.empty(0, int), np.empty(0)

    def opening(self):
        return (np.full(self.shape[:2], arm) for arm in range(self.arms))

    def on_arms(self):
        """The neighbours on each arm in the last round."""
        last = np.zeros(self.shape)
        last.ravel()[self.at] = 1
        return self.adjacency @ last

    def noise(self):
        return self.rng.random(self.shape, np.float32) * 1e-9  # breaks ties


def batched(policy, adjacency, means, rounds):
    """Each run's mean regret."""
    crowd = Crowd(adjacency, means.shape[1])
    plays, wins, mean = crowd.plays.ravel(), crowd.wins.ravel(), crowd.mean.ravel()
    cells = np.arange(0, plays.size, crowd.arms)
    true_means = np.repeat(means, adjacency.shape[1], axis=0).ravel()
    for _, action in zip(range(rounds), policy(crowd), strict=False):
        at = cells + action.ravel()
        reward = crowd.rng.random(len(at)) < true_means[at]
        plays[at] = played = plays[at] + 1
        wins[at] = won = wins[at] + reward
        mean[at] = won / played
        crowd.t, crowd.at, crowd.reward = crowd.t + 1, at, reward
    gaps = means.max(axis=1, keepdims=True) - means
    return (crowd.plays * gaps[:, None]).sum(axis=2).mean(axis=1)


def target_ucb(crowd):
    yield from crowd.opening()
    while True:
        seen = crowd.adjacency @ crowd.plays
        scores = np.maximum(seen - crowd.degree * crowd.plays, 0)
        scores *= 2 * log(crowd.t)
        scores /= np.maximum(seen, 1) * crowd.plays
        np.sqrt(scores, out=scores)
        scores += crowd.mean
        scores += crowd.noise()
        yield scores.argmax(axis=2)


def ucb(crowd):
    """Only the arm just played needs a new root. Tied arms have equal records, so any will do."""
    yield from crowd.opening()
    width, scores = np.ones(crowd.shape), np.empty(crowd.shape)
    while True:
        width.ravel()[crowd.at] = 1 / np.sqrt(crowd.plays.ravel()[crowd.at])
        np.multiply(width, sqrt(2 * log(crowd.t)), out=scores)
        scores += crowd.mean
        yield scores.argmax(axis=2)


def thompson(crowd):
    while True:
        yield crowd.rng.beta(1 + crowd.wins, 1 + crowd.plays - crowd.wins).argmax(axis=2)


def kl_ucb(crowd):
    """Three steps of Newton's method in −ln(1 − q), which is far quicker than bisection."""
    yield from crowd.opening()
    while True:
        p = crowd.mean.clip(1e-12, 1 - 1e-12)
        miss, allowed = 1 - p, log(crowd.t) / crowd.plays
        linear, rest = allowed / miss, p * np.log(p) - allowed
        z = np.minimum(linear + np.sqrt(2 * p * linear), 30)
        for _ in range(3):
            q = 1 - miss * np.exp(-z)
            z -= (rest - p * np.log(q) + miss * z) * q / (q - p)
            np.minimum(z, 30, out=z)
        yield (miss * np.exp(-z)).argmin(axis=2)


def conformist(crowd):
    """It keeps exp(β · Q), so that a round takes one exponential and one draw for each agent."""
    value, odds = np.zeros(crowd.plays.size), np.ones(crowd.shape)
    upto = np.triu(np.ones((crowd.arms, crowd.arms)))  # a product is quicker than cumsum
    while True:
        value[crowd.at] = new = 0.8 * value[crowd.at] + 0.2 * crowd.reward
        odds.ravel()[crowd.at] = np.exp(6 * new)
        copies = (crowd.rng.random(crowd.degree.shape) < 0.3) & (crowd.degree > 0)
        sums = np.where(copies, (crowd.on_arms() + 0.1) ** 2, odds) @ upto
        yield (sums > crowd.rng.random(crowd.degree.shape) * sums[..., -1:]).argmax(axis=2)


def _trust(crowd, seen):
    mean = (crowd.wins + 1) / (crowd.plays + 2)
    variance = mean * (1 - mean) / (crowd.plays + 1)
    favourite = crowd.plays.argmax(axis=2, keepdims=True)
    gap = np.maximum(np.take_along_axis(mean, favourite, 2) - mean, 0)
    variance += np.take_along_axis(variance, favourite, 2)
    shortfall = np.einsum("rak,rak->ra", seen, gap * gap / variance)[..., None]
    excess = shortfall / (4 * crowd.degree * max(1, crowd.t - 1))
    return (crowd.t > 1) / (1 + excess * excess)


def guarded_target_ucb(crowd):
    """For agents who all watch someone. Only the arms that explore get a Beta draw."""
    plays, degree = crowd.plays, crowd.degree
    while True:
        t, target = crowd.t, crowd.adjacency @ plays
        trust, losses, tries = _trust(crowd, target), plays - crowd.wins, plays + 1
        target /= degree
        vouched = crowd.wins + 1.1 * trust / np.sqrt(degree) * crowd.on_arms()
        p = (vouched + 0.3) / (vouched + losses + 0.6)
        following = 0.7 * trust * np.maximum(target - plays, 0) / np.maximum(target, 1e-9)
        index = np.sqrt(following * np.log(1 + t / (1 + 0.15 * plays)))
        index += 1.5 / max(1, t - 1) * trust * target
        index *= np.sqrt(p * (1 - p) / tries)
        index += p
        covered = np.minimum(2 * (target + 1) / tries, 1)
        left = trust * degree * covered * covered * (6 + 800 / t * tries)
        luck = crowd.rng.random(crowd.shape)
        at = np.flatnonzero(luck * (1 + left) < 1)
        draws = crowd.rng.beta(vouched.ravel()[at] + 1, losses.ravel()[at] + 1)
        index.ravel()[at] = np.maximum(index.ravel()[at], draws)
        yield (index + 1e-12 * luck).argmax(axis=2)


BY_KIND = {
    policy.__name__.replace("_", "-"): policy
    for policy in (target_ucb, ucb, thompson, kl_ucb, guarded_target_ucb, conformist)
}
