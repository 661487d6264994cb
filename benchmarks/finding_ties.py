"""How well `ties` finds who follows whom, for docs/ties.md: python benchmarks/finding_ties.py"""

import warnings

import networkx as nx
import numpy as np
import pandas as pd
from manual import publish, table
from scipy.stats import binom, mannwhitneyu

import socialbandits as sb

AGENTS, ARMS, GAMES = 10, 4, 100
_FIRST_SEED = 1000  # the logit's features and ridge were chosen on lower ones
BANDIT = sb.Bernoulli(arms=ARMS, redraw=0.02)
FOLLOWING = {"conformists, σ = 0.3": sb.Conformist(sigma=0.3), "Target-UCB": sb.TargetUCB()}


def watching_two(seed):
    draw, graph = np.random.default_rng(seed), nx.empty_graph(AGENTS, nx.DiGraph)
    for agent in range(AGENTS):
        others = draw.choice(np.delete(range(AGENTS), agent), 2, replace=False)
        graph.add_edges_from((agent, int(other)) for other in others)
    return graph


def nobody(seed):
    return nx.empty_graph(AGENTS, nx.DiGraph)


def recorded(network, bandit, policy, rounds, games):
    """Each game has a graph and arms of its own."""
    tables = []
    for game in range(_FIRST_SEED, _FIRST_SEED + games):
        graph = network(game)
        history = sb.simulate(graph, bandit, policy, rounds=rounds, runs=1, seed=game).history()
        watches = [" ".join(map(str, graph[agent])) for agent in graph]
        rows, agents = np.indices(history.actions.shape).reshape(2, -1)
        moves = {"arm": history.actions.ravel(), "reward": history.rewards.ravel()}
        who = {"game": game, "round": rows + 1, "player": agents}
        tables.append(pd.DataFrame(who | moves | {"watches": np.array(watches)[agents]}))
    return pd.concat(tables)


def auc(scores, is_true):
    """The chance that a true tie is ranked above another pair."""
    true, others = scores[is_true], scores[~is_true]
    return mannwhitneyu(true, others).statistic / len(true) / len(others)


def agreements(moves):
    """How often each watcher chose what the watched had just chosen, in the order of `ties`."""
    arms = moves["arm"].to_numpy().reshape(moves["game"].nunique(), -1, AGENTS)
    same = (arms[:, 1:, :, None] == arms[:, :-1, None, :]).sum(axis=1)
    return same[:, ~np.eye(AGENTS, dtype=bool)].ravel()


def row(name, policy, rounds):
    tied, apart = (recorded(each, BANDIT, policy, rounds, GAMES) for each in (watching_two, nobody))
    found, false = sb.ties(tied).table(), sb.ties(apart).table()
    is_true, is_tie = found["could_see"].to_numpy(), found["is_tie"]
    by_agreement = binom.sf(agreements(apart) - 1, rounds - 1, 1 / ARMS) < 0.05
    return [
        name,
        rounds,
        f"{auc(found['z'], is_true):.3f} ({auc(agreements(tied), is_true):.2f})",
        f"{is_tie[is_true].mean():.0%}",
        f"{(is_tie & ~is_true).sum():,} of {is_tie.sum():,}",
        f"{(false['p'] < 0.05).mean():.1%} ({by_agreement.mean():.0%})",
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    header = ["agents", "rounds", "AUC", "true ties found", "false among those found"]
    rows = [row(*each, rounds) for each in FOLLOWING.items() for rounds in (100, 300)]
    print(text := table([*header, "p < 0.05 with no ties"], rows))
    publish("ties", text)
