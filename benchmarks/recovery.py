"""What a fit can tell, for docs/findings/fits.md: python benchmarks/recovery.py [HUMAN_DATA]

HUMAN_DATA is a local copy of the paper's recordings of people.
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from manual import publish, table

import socialbandits as sb

GAMES, SEATS, MEANS = 25, 4, [0.6, 0.5, 0.3]
POLICIES = ["conformist", "q-learner", "target-ucb", "chance"]
between = partial(sb.Draw, "uniform")
_OWN = {"alpha": between(low=0.1, high=0.7), "beta": between(low=2, high=8)}
PLAYERS = {
    "conformist": sb.Conformist(between(low=0.1, high=0.6), between(low=0.5, high=3), **_OWN),
    "q-learner": sb.QLearner(**_OWN),
    "target-ucb": sb.Policy.of_kind("soft-target-ucb")(
        between(low=0.1, high=3), precision=between(low=3, high=20), lapse=between(high=0.3)
    ),
    "chance": sb.Chance(),
}


def simulated(policy, rounds):
    """Cliques of four, and each player's own parameters."""
    graph = nx.disjoint_union_all([nx.complete_graph(SEATS)] * GAMES)
    history = sb.simulate(graph, sb.Bernoulli(MEANS), policy, rounds=rounds, runs=1).history()
    rows, agents = np.indices(history.actions.shape).reshape(2, -1)
    moves = {"arm": history.actions.ravel(), "reward": history.rewards.ravel()}
    who = {"game": agents // SEATS, "round": rows + 1, "player": agents}
    return pd.DataFrame(who | moves), history.traits


def recovery():
    parameters, confusion = {}, {}
    for rounds in (100, 1000):
        for name, policy in PLAYERS.items():
            moves, true = simulated(policy, rounds)
            fit = sb.fit(moves, POLICIES, means=MEANS)
            own = fit.table().query("policy == @name").reset_index()
            for column, values in true.items():
                correlation = own[column].corr(pd.Series(values), "spearman")
                is_held = (own[f"{column}_low"] <= values) & (values <= own[f"{column}_high"])
                error = (own[column] - values).abs().median()
                cells = parameters.setdefault((f"`{name}`", f"`{column}`"), [])
                cells += [f"{correlation:.2f}", f"{error:.2f}", f"{is_held.mean():.0%}"]
            best = fit.summary().set_index("policy")["best_by_bic"][POLICIES]
            confusion[f"`{name}`", f"{rounds:,}"] = [f"{each:.0f}" for each in best]
    header = ["policy", "parameter"]
    for choices in ("100", "1,000"):
        header += [f"{each}, {choices} choices" for each in ("correlation", "error", "coverage")]
    yield "recovery", table(header, [[*key, *cells] for key, cells in parameters.items()])
    header = ["simulated from", "choices", *(f"`{name}`" for name in POLICIES)]
    yield "confusion", table(header, [[*key, *cells] for key, cells in confusion.items()])


def papers_players(data):
    names, rows = ["chance", "q-learner", "ucb", "conformist", "target-ucb"], []
    of_people = {}
    for who, folder, means in (
        ("alone", "single_humans", [0.4, 0.6]),
        ("in cliques", "cliques", [0.6, 0.4]),
    ):
        fit = sb.fit(sorted(Path(data, folder).glob("*_full_results.csv")), names, means=means)
        print(fit)
        for each in fit.summary().itertuples():
            people = fit.table("best_arm").query("policy == @each.policy")
            fitted, of_people[who] = (
                np.average(people[x], weights=people["choices"]) for x in ("fitted", "people")
            )
            cells = [f"{each.bic:,.0f}", f"{each.held_out:,.0f}".replace("-", "−")]
            cells += [f"{each.best_by_bic:.2g}", f"{fitted:.0%}"]
            rows.append([who, f"`{each.policy}`", *cells])
    header = ["players", "policy", "BIC", "held out", "best for", "best arm"]
    shares = " and ".join(f"{share:.0%} {who}" for who, share in of_people.items())
    return "papers-players", f"{table(header, rows)}\nThe people's own share is {shares}."


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    for name, text in [*map(papers_players, sys.argv[1:]), *recovery()]:
        print(text)
        publish(name, text)
