"""The tables of what a fit simulates: its share of the best arm, and its recovery."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.payoffs import Payoffs
from socialbandits.analyses.fitting.recovery import Recovered
from socialbandits.analyses.fitting.tables import wins
from socialbandits.stats.intervals import Estimate, margin

_BLOCKS = 10


def best_arm_table(
    games: Games, payoffs: list[Payoffs], simulations: Mapping[str, list[Games]]
) -> pd.DataFrame:
    """Return the share of the best arm for people and for fitted players, by block of rounds.

    A further repeat would keep inside all of the band.
    """
    rounds = np.concatenate([g.first + np.nonzero(g.by_person)[0] for g in games.games])
    blocks = (rounds - 1) // -(-rounds.max() // _BLOCKS)

    def shares(played: Games) -> pd.Series:
        pairs = zip(played.games, payoffs, strict=True)
        is_best = np.concatenate([own.is_best(game)[game.by_person] for game, own in pairs])
        return pd.Series(is_best).groupby(blocks).mean()

    by_block = pd.Series(rounds).groupby(blocks)
    spans = by_block.agg(first_round="min", last_round="max", choices="size")
    people, tables = spans.assign(people=shares(games)), []
    for label, repeats in simulations.items():
        each = pd.concat(map(shares, repeats), axis=1)
        mean = each.mean(axis=1)
        half = margin(each.std(axis=1), len(repeats), len(spans)) * np.sqrt(len(repeats) + 1)
        # Near 0 or 1 a share has a long tail, which Student's interval would cut off.
        low, high = (mean - half).clip(0, each.min(axis=1)), (mean + half).clip(each.max(axis=1), 1)
        band = Estimate(mean, low, high)
        tables.append(people.assign(**band.columns("fitted"), repeats=len(repeats)))
        tables[-1].insert(0, "policy", label)
    return pd.concat(tables, ignore_index=True)


def recovery_tables(games: Games, found: list[Recovered]) -> dict[str, pd.DataFrame]:
    """Return the tables `recovery`, `recovered` and `confusion`."""
    names = ["policy", "parameter", "game", "player", "repeat", "true"]
    names += ["estimate", "estimate_low", "estimate_high"]
    pairs = pd.DataFrame([row for each in found for row in _pairs(games, each)], columns=names)
    groups = pairs.groupby(["policy", "parameter"], sort=False)
    rows = [{"policy": policy, "parameter": name} | _summary(own) for (policy, name), own in groups]
    recovery = pd.DataFrame(rows, columns=None if rows else names[:2])
    return {"recovery": recovery, "recovered": pairs, "confusion": _confusion(found)}


def _pairs(games: Games, found: Recovered) -> Iterator[tuple]:
    """Yield a row for each simulated value and its estimate, where the parameter has an effect."""
    people, source = games.people, found.source
    for axis, name in enumerate(source.candidate.free):
        for place, each in enumerate(found.estimates):
            repeat, person = divmod(place, len(people))
            if each.counts[axis]:
                who = source.candidate.label, name, people[person].game.name, people[person].label
                true = source.estimates[person].values[axis]
                yield *who, repeat, true, each.values[axis], *each.ends[axis]


def _summary(pairs: pd.DataFrame) -> dict[str, Any]:
    """Return how well one parameter was recovered: its error, coverage and rank correlation."""
    true, estimate = pairs["true"], pairs["estimate"]
    slack = 1e-6 * pairs["estimate_high"].abs().max()  # a true value may lie on a bound
    is_held = true.between(pairs["estimate_low"] - slack, pairs["estimate_high"] + slack)
    summary = {
        "simulated": len(pairs),
        "median_error": (estimate - true).abs().median(),
        "coverage": is_held.mean(),
    }
    if true.nunique() > 2 and estimate.nunique() > 1:
        summary["rank_correlation"] = spearmanr(true, estimate).statistic
    return summary


def _confusion(found: list[Recovered]) -> pd.DataFrame:
    """Return the share of the players simulated from each policy whom each policy fits best."""
    fits = [each.source for each in found]
    labels, rows = [fit.candidate.label for fit in fits], []
    for label, each in zip(labels, found, strict=True):
        shares = {
            f"best_by_{name}": wins([own[name] for own in each.criteria], fits).mean(axis=1)
            for name in ("aic", "bic")
        }
        rows.append(pd.DataFrame({"simulated": label, "fitted": labels} | shares))
    return pd.concat(rows, ignore_index=True)
