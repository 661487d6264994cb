"""Known truths for the intervals and verdicts of `ties` and `fit`."""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

import socialbandits as sb
from socialbandits.analyses.ties.logit import tie_weights
from socialbandits.analyses.ties.tables import ties_table
from tests.analyses.fitting.helpers import Coin, moves_of
from tests.calibration.tally import Tally
from tests.helpers import net, played

REDRAWN, MEANS = sb.Bernoulli(arms=4, redraw=0.02), [0.6, 0.5, 0.3]
OWN = {"alpha": sb.Draw("uniform", low=0.1, high=0.7), "beta": sb.Draw("uniform", low=2, high=8)}
SOCIAL = sb.Draw("uniform", low=0.1, high=0.6), sb.Draw("uniform", low=0.5, high=3)


@dataclass(frozen=True)
class Fond(sb.Policy):
    """Of one arm among four."""

    liked: float = 0.0

    def probability(self, arm):
        return 0.4 if arm == self.liked else 0.2


def _moves(arms: np.ndarray, seats: int) -> pd.DataFrame:
    """From [round, player]."""
    rows, players = np.indices(arms.shape).reshape(2, -1)
    who = {"game": players // seats, "round": rows + 1, "player": players}
    return pd.DataFrame(who | {"arm": arms.ravel()})


def _cliques(policy: sb.Policy, games: int, rounds: int, run: int = 0) -> tuple[pd.DataFrame, dict]:
    graph = nx.disjoint_union_all([nx.complete_graph(4)] * games)
    history = played(graph, sb.Bernoulli(MEANS), policy, rounds=rounds, run=run)
    return moves_of(history, 4), history.traits


def _misses(table: pd.DataFrame, name: str, true: np.ndarray | float) -> int:
    return int((~((table[f"{name}_low"] <= true) & (true <= table[f"{name}_high"]))).sum())


def _ties(policy: sb.Policy, watch: int, rounds: int, games: int) -> dict[str, pd.DataFrame]:
    """The table of `sb.ties` for all games and for one at a time, from one fit of each logit."""
    moves = []
    for game in range(games):
        history = played(
            net("random-out", 10, watch=watch), REDRAWN, policy, rounds=rounds, run=game
        )
        graph = history.to_networkx()
        watches = {int(agent): " ".join(map(str, graph[agent])) for agent in graph}
        own = moves_of(history, 10)
        moves.append(own.assign(game=game, watches=own["player"].map(watches)))
    read = sb.read_recording(pd.concat(moves))._games
    people = read.people
    pulls = [tie_weights(read.arms, person) for person in people]
    parts = [slice(first, first + 10) for first in range(0, len(people), 10)]
    alone = pd.concat(ties_table(read, people[part], pulls[part], 0.05) for part in parts)
    return {"together": ties_table(read, people, pulls, 0.05), "alone": alone}


def _false_ties(what: str, pairs: pd.DataFrame) -> Tally:
    """Claiming nothing counts as one right verdict."""
    false = pairs["is_tie"] & ~pairs["could_see"]
    return Tally(f"ties: false, {what}", int(false.sum()), max(1, int(pairs["is_tie"].sum())))


def ties_of_conformists(size: int) -> Iterator[Tally]:
    for rounds, games in ((300, 3 * size), (1000, size)):
        for how, pairs in _ties(sb.Conformist(sigma=0.3), 2, rounds, games).items():
            what, true = f"conformists, {rounds} rounds, games {how}", pairs[pairs["could_see"]]
            yield _false_ties(what, pairs)
            yield Tally(f"ties: missed, {what}", int((~true["is_tie"]).sum()), len(true), 0.25)


def ties_of_target_ucb(size: int) -> Iterator[Tally]:
    for rounds, games in ((300, 2 * size), (1000, size)):
        for how, pairs in _ties(sb.TargetUCB(), 2, rounds, games).items():
            yield _false_ties(f"Target-UCB, {rounds} rounds, games {how}", pairs)


def ties_of_those_who_watch_nobody(size: int) -> Iterator[Tally]:
    pairs = _ties(sb.Conformist(), 0, 100, 2 * size)["alone"]
    tested, games = pairs["p"].dropna(), pairs.groupby("game")["is_tie"].any()
    yield Tally("ties: p < 0.05 with no tie", int((tested < 0.05).sum()), len(tested))
    yield Tally("ties: games with a tie where none is", int(games.sum()), len(games))


def parameters(size: int) -> Iterator[Tally]:
    for policy, games in (
        (sb.QLearner(**OWN), 5 * size),
        (sb.Conformist(*SOCIAL, **OWN), 2 * size),
    ):
        moves, true = _cliques(policy, games, 100)
        table = sb.fit(moves, policy.kind, workers=1).table()
        for name, values in true.items():
            yield Tally(f"fit: {policy.kind}’s {name}", _misses(table, name, values), len(table))


def parameters_under_a_prior(size: int) -> Iterator[Tally]:
    """In groups of eight, where the prior is far from known, and one differs from the rest."""
    draw, wrong, odd, groups = np.random.default_rng(0), 0, 0, 4 * size
    for _ in range(groups):
        true = expit(np.append(draw.normal(0.3, 0.3, 7), -0.7))
        moves = _moves((draw.random((30, 8)) >= true).astype(int), 1)
        table = sb.fit(moves, Coin(), prior=True, workers=1).table()
        wrong, odd = wrong + _misses(table, "p", true), odd + _misses(table[-1:], "p", true[-1])
    yield Tally("fit: a parameter under a prior", wrong, 8 * groups)
    yield Tally("fit: the odd one out under a prior", odd, groups)


def best_policy(size: int) -> Iterator[Tally]:
    """Each game leans to arms of its own, so in truth the four policies fit equally well."""
    draw, gaps, leads, repeats = np.random.default_rng(0), 0, 0, 15 * size
    policies = {f"fond of {arm}": Fond(arm) for arm in range(4)}
    for _ in range(repeats):
        games = [draw.choice(4, (20, 3), p=lean) for lean in draw.dirichlet([5] * 4, 4)]
        fit = sb.fit(_moves(np.hstack(games), 3), policies, workers=1)
        gaps += bool(_misses(fit.summary(), "bic_gap", 0.0))
        leads += "inconclusive" not in repr(fit) and "exactly as well" not in repr(fit)
    yield Tally("fit: any bic_gap among four equal policies", gaps, repeats)
    yield Tally("fit: a winner among four equal policies", leads, repeats)


def simulated_check(size: int) -> Iterator[Tally]:
    """The people do play the policy that is fitted, so they should keep inside its band."""
    left, repeats = 0, 2 * size
    for run in range(repeats):
        moves = _cliques(sb.QLearner(**OWN), 1, 50, run)[0]
        band = sb.fit(moves, "q-learner", means=MEANS, seed=run, workers=1).table("best_arm")
        left += bool(_misses(band, "fitted", band["people"].to_numpy()))
    yield Tally("fit: people outside the simulated band", left, repeats)


CASES = [
    ties_of_conformists,
    ties_of_target_ucb,
    ties_of_those_who_watch_nobody,
    parameters,
    parameters_under_a_prior,
    best_policy,
    simulated_check,
]
