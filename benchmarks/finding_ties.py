"""How well `ties` finds who follows whom, for docs/findings/ties.md."""

import warnings
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from manual import publish, table
from scipy.stats import mannwhitneyu

import socialbandits as sb
from socialbandits.analyses.ties.logit import tie_weights
from socialbandits.analyses.ties.tables import ties_table

_FIRST_SEED = 2000  # the logit and its test of misfit were chosen on lower ones
REDRAWN, FIXED = sb.Bernoulli(arms=4, redraw=0.02), sb.Bernoulli([0.7, 0.6, 0.5, 0.3])
CONFORMIST, TARGET_UCB = sb.Conformist(sigma=0.3), sb.TargetUCB()


class Setting(NamedTuple):
    policy: object
    rounds: int = 300
    games: int = 15
    bandit: object = REDRAWN
    agents: int = 10
    watch: int = 2
    target_ucb: int = 0  # so many of the agents play that instead


SETTINGS = [
    ("conformists", Setting(CONFORMIST, 100, 50)),
    ("conformists", Setting(CONFORMIST, 300, 50)),
    ("conformists", Setting(CONFORMIST, 1000, 50)),
    ("Target-UCB", Setting(TARGET_UCB, 100, 50)),
    ("Target-UCB", Setting(TARGET_UCB, 300, 50)),
    ("Target-UCB", Setting(TARGET_UCB, 1000, 50)),
    ("conformists, fixed arms", Setting(CONFORMIST, bandit=FIXED)),
    ("Target-UCB, fixed arms", Setting(TARGET_UCB, bandit=FIXED)),
    ("5 conformists", Setting(CONFORMIST, games=30, agents=5, watch=1)),
    ("5 Target-UCB", Setting(TARGET_UCB, games=30, agents=5, watch=1)),
    ("20 conformists", Setting(CONFORMIST, games=8, agents=20, watch=3)),
    ("20 Target-UCB", Setting(TARGET_UCB, games=8, agents=20, watch=3)),
    ("8 conformists, 2 Target-UCB", Setting(CONFORMIST, 1000, target_ucb=2)),
    ("5 conformists, 5 Target-UCB", Setting(CONFORMIST, games=50, target_ucb=5)),
    ("`guarded-target-ucb`", Setting(sb.Policy.of_kind("guarded-target-ucb")())),
    ("`guarded-target-ucb`", Setting(sb.Policy.of_kind("guarded-target-ucb")(), 1000)),
    ("`greedy-follower`", Setting(sb.Policy.of_kind("greedy-follower")())),
    ("`toyokawa`", Setting(sb.Policy.of_kind("toyokawa")())),
    ("conformists who watch nobody", Setting(CONFORMIST, watch=0)),
    ("Target-UCB who watch nobody", Setting(TARGET_UCB, watch=0)),
    ("`thompson`, who watch nobody", Setting(sb.Policy.of_kind("thompson")(), 1000, watch=0)),
]


def watching(agents, watch, seed):
    draw, graph = np.random.default_rng(seed), nx.empty_graph(agents, nx.DiGraph)
    for agent in range(agents):
        others = draw.choice(np.delete(range(agents), agent), watch, replace=False)
        graph.add_edges_from((agent, int(other)) for other in others)
    return graph


def recorded(setting):
    """Each game has a graph and arms of its own."""
    tables, count = [], setting.target_ucb
    groups = [sb.Group("others", TARGET_UCB, count=count)] if count else []
    for game in range(_FIRST_SEED, _FIRST_SEED + setting.games):
        graph = watching(setting.agents, setting.watch, game)
        size = {"rounds": setting.rounds, "runs": 1, "seed": game}
        history = sb.simulate(
            graph, setting.bandit, setting.policy, groups=groups, **size
        ).history()
        watches = [" ".join(map(str, graph[agent])) for agent in graph]
        rows, agents = np.indices(history.actions.shape).reshape(2, -1)
        moves = {"arm": history.actions.ravel(), "reward": history.rewards.ravel()}
        who = {"game": game, "round": rows + 1, "player": agents}
        tables.append(pd.DataFrame(who | moves | {"watches": np.array(watches)[agents]}))
    return pd.concat(tables)


def together_and_alone(setting):
    """The table of `sb.ties` for all games and for one at a time, from one fit of each logit."""
    games = sb.read_recording(recorded(setting))._games
    people, size = games.people, setting.agents
    weights = [tie_weights(games.arms, person) for person in people]
    parts = [slice(first, first + size) for first in range(0, len(people), size)]
    alone = [ties_table(games, people[part], weights[part], 0.05) for part in parts]
    return ties_table(games, people, weights, 0.05), pd.concat(alone)


def auc(pairs):
    """The chance that a true tie is ranked above another pair."""
    true, others = pairs["z"][pairs["could_see"]], pairs["z"][~pairs["could_see"]]
    if not len(true):
        return "–"
    return f"{mannwhitneyu(true, others).statistic / len(true) / len(others):.2f}"


def cells(pairs):
    is_true, is_tie = pairs["could_see"], pairs["is_tie"]
    return [
        f"{pairs['q'].isna().mean():.0%}",
        f"{is_tie[is_true].mean():.0%}" if is_true.any() else "–",
        f"{(is_tie & ~is_true).sum():,} of {is_tie.sum():,}",
    ]


def row(name, setting):
    together, alone = together_and_alone(setting)
    both = cells(together) + cells(alone)
    print(found := [name, f"{setting.rounds:,}", setting.games, auc(together), *both], flush=True)
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    outcomes = ["no verdict", "true ties found", "false among those found"]
    header = ["agents", "rounds", "games", "AUC", *outcomes, *(f"{x}, singly" for x in outcomes)]
    publish("ties", table(header, [row(*each) for each in SETTINGS]))
