from dataclasses import dataclass
from typing import ClassVar

import networkx as nx
import numpy as np
import pandas as pd

import socialbandits as sb
from tests.helpers import played

THREE_ARMS = sb.Bernoulli([0.6, 0.5, 0.3])
QUICKLY = {"starts": 2, "workers": 1}


@dataclass(frozen=True)
class Coin(sb.Policy):
    p: float = 0.5
    fit_bounds: ClassVar = {"p": (0, 1)}

    def probability(self, arm):
        return self.p if arm == 0 else 1 - self.p


def recorded(policy, games=1, seats=4, rounds=60, bandit=THREE_ARMS):
    """Simulated cliques as a table, and each player's drawn parameters."""
    graph = nx.disjoint_union_all([nx.complete_graph(seats)] * games)
    history = played(graph, bandit, policy, rounds=rounds)
    return moves_of(history, seats), history.traits


def moves_of(history, seats):
    rows, agents = np.indices(history.actions.shape).reshape(2, -1)
    moves = {"arm": history.actions.ravel(), "reward": history.rewards.ravel()}
    return pd.DataFrame({"game": agents // seats, "round": rows + 1, "player": agents} | moves)


def table(text, columns="round player arm reward"):
    """Rows between commas, and cells between spaces; _ is an empty cell."""
    rows = [[cell.strip("_") for cell in row.split()] for row in text.split(",")]
    return pd.DataFrame(rows, columns=columns.split())


def population_files(fit):
    return fit._analysis.population_files(fit)
