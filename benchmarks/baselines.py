"""Target-UCB in ordinary Mesa and in plain numba, each as well as it usually gets.

They share no code with the package, so their regrets also check its results.
"""

from math import log, sqrt

import mesa
import numba
import numpy as np


class OrdinaryAgent(mesa.Agent):
    def __init__(self, model, arms):
        super().__init__(model)
        self.plays, self.wins, self.watched = [0] * arms, [0] * arms, [0] * arms
        self.neighbours, self.action, self.reward, self.regret = [], 0, 0, 0.0

    def choose(self):
        t = self.model.round
        if t <= len(self.plays):
            self.action = t - 1
            return
        c_log_t, degree = 2 * log(t), len(self.neighbours)
        scores = [
            wins / plays
            + sqrt(
                c_log_t / plays * (max(0, seen - degree * plays) / max(1, seen) if degree else 1)
            )
            for wins, plays, seen in zip(self.wins, self.plays, self.watched, strict=True)
        ]
        best = max(scores)
        self.action = self.random.choice([arm for arm, score in enumerate(scores) if score == best])

    def learn(self):
        mean = self.model.means[self.action]
        self.reward = self.random.random() < mean
        self.plays[self.action] += 1
        self.wins[self.action] += self.reward
        self.regret += self.model.best - mean
        for other in self.neighbours:
            self.watched[other.action] += 1


class OrdinaryModel(mesa.Model):
    """It collects what SocialBanditModel does."""

    def __init__(self, adjacency, means, seed):
        super().__init__(rng=seed)
        self.means, self.best, self.round = means.tolist(), float(means.max()), 0
        agents = [OrdinaryAgent(self, len(means)) for _ in adjacency]
        for agent, row in zip(agents, adjacency, strict=True):
            agent.neighbours = [agents[other] for other in np.flatnonzero(row)]
        self.datacollector = mesa.DataCollector(
            {
                "regret": lambda model: np.mean(model.agents.get("regret")),
                "best_arm_share": lambda model: np.mean(
                    [model.means[a] == model.best for a in model.agents.get("action")]
                ),
            },
            {name: name for name in ("unique_id", "action", "reward", "regret")},
        )

    def step(self):
        self.round += 1
        self.agents.do("choose")
        self.agents.do("learn")
        self.datacollector.collect(self)


def ordinary_mesa(adjacency, means, rounds):
    regrets = []
    for run in range(len(means)):
        model = OrdinaryModel(adjacency[run], means[run], run)
        for _ in range(rounds):
            model.step()
        regrets.append(np.mean(model.agents.get("regret")))
    return np.mean(regrets)


@numba.njit(error_model="numpy")
def plain_numba(adjacency, means, rounds):
    runs, agents, arms, regret = len(means), adjacency.shape[1], means.shape[1], 0.0
    for run in range(runs):
        neighbours = [np.flatnonzero(adjacency[run, agent]) for agent in range(agents)]
        plays, wins = np.zeros((agents, arms)), np.zeros((agents, arms))
        seen, action, top = np.zeros((agents, arms)), np.zeros(agents, np.int64), means[run].max()
        for t in range(1, rounds + 1):
            c_log_t = 2 * log(t)
            for agent in range(agents):
                best, ties, degree, chosen = -1.0, 0, len(neighbours[agent]), t - 1
                for arm in range(arms if t > arms else 0):
                    n, watched = plays[agent, arm], seen[agent, arm]
                    target = max(0.0, watched - degree * n) / max(1.0, watched) if degree else 1.0
                    score = wins[agent, arm] / n + sqrt(c_log_t / n * target)
                    if score > best:
                        best, ties, chosen = score, 1, arm
                    elif score == best:
                        ties += 1
                        if np.random.random() * ties < 1:  # noqa: NPY002
                            chosen = arm
                action[agent] = chosen
            for agent in range(agents):
                arm = action[agent]
                plays[agent, arm] += 1
                wins[agent, arm] += np.random.random() < means[run, arm]  # noqa: NPY002
                regret += top - means[run, arm]
                for other in neighbours[agent]:
                    seen[other, arm] += 1
    return regret / (runs * agents)


@numba.njit(error_model="numpy")
def floor(lanes, arms, rounds):
    """The unavoidable work of a decision: a pass over stored scores, a draw and an update."""
    scores, best = np.random.random((arms, lanes)), np.zeros((arms + 1, lanes))  # noqa: NPY002
    state = np.uint64(1)
    for _ in range(rounds):
        for arm in range(arms):
            for lane in range(lanes):
                best[arm + 1, lane] = max(best[arm, lane], scores[arm, lane])
        for lane in range(lanes):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            scores[lane & 7, lane] += np.int64(state >> np.uint64(11)) * 2.0**-53 < best[arms, lane]
    return scores.sum()
