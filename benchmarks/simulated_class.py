"""Writes the bundled recording `simulated-class`: python benchmarks/simulated_class.py

Three games of six seats play 100 rounds on arms that pay 0.6 (A), 0.5 (B) and 0.3 (C). Each seat
watches the next two round the table. All are conformists with parameters of their own, but for the
last seat of the last game, where Target-UCB plays.
"""

import networkx as nx
import pandas as pd

import socialbandits as sb
from socialbandits.analyses.fitting.game_building import EXAMPLE

GAMES, SEATS, ROUNDS, MEANS = 3, 6, 100, [0.6, 0.5, 0.3]
PEOPLE = sb.Conformist(
    sigma=sb.Draw("uniform", low=0.1, high=0.6),
    theta=sb.Draw("uniform", low=1, high=3),
    alpha=sb.Draw("uniform", low=0.1, high=0.6),
    beta=sb.Draw("uniform", low=2, high=6),
)


def game(number):
    """As the lab exports it, with a column for the game."""
    graph = nx.empty_graph(SEATS, nx.DiGraph)
    graph.add_edges_from((seat, (seat + step) % SEATS) for seat in range(SEATS) for step in (1, 2))
    bots = [SEATS - 1] if number == GAMES else []
    groups = [sb.Group("bot", nodes=bots, policy=sb.TargetUCB())] if bots else []
    how = {"groups": groups, "rounds": ROUNDS, "runs": 1, "seed": number}
    history = sb.simulate(graph, sb.Bernoulli(MEANS, order="given"), PEOPLE, **how).history()
    return pd.DataFrame(
        {
            "game": number,
            "round": row + 1,
            "player": seat + 1,
            "arm": "ABC"[history.actions[row, seat]],
            "reward": int(history.rewards[row, seat]),
            "played_by": "target-ucb" if seat in bots else "person",
            "watches": " ".join(str(other + 1) for other in sorted(graph[seat])),
        }
        for row in range(ROUNDS)
        for seat in range(SEATS)
    )


def recording():
    return pd.concat(map(game, range(1, GAMES + 1))).to_csv(index=False, lineterminator="\n")


if __name__ == "__main__":
    EXAMPLE.write_text(recording(), "utf-8")
