"""The tables of a fit: each person's estimates, and the policies side by side."""

from collections.abc import Iterator, Sequence
from math import comb, inf, log, nan
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.people import Fitted, held_out_of
from socialbandits.analyses.fitting.turns import Turns
from socialbandits.errors import counted
from socialbandits.stats.intervals import Estimate, margin, sd_of

NO_FLAGS = "none"
_OURS = [
    *("game", "player", "policy", "choices", "log_likelihood", "aic", "bic", "held_out"),
    *("held_out_choices", "free_parameters", "max_log_likelihood", "flags", "reward_unit"),
]
_FEW, _FEW_FOR_A_PARAMETER = 10, 5  # choices
_TIED, _FAR = 1e-4, 10  # in log-likelihood
_ALIKE = 0.02  # of the prior's range
_OVERFITTED = "held-out far below chance"
_IMPOSSIBLE = "a choice has probability 0"
_CAUTIONS = {
    "only one arm": "only ever chose one arm",
    "few choices": "made too few choices for some policy’s parameters",
    _IMPOSSIBLE: "made a choice that some policy rules out, so its log-likelihood is −inf",
    _OVERFITTED: "had held-out choices that some fit got badly wrong, which can swamp its sum",
}


def column_of(parameter: str) -> str:
    """Return a parameter's column: its name, with "_value" added if that name is taken."""
    is_taken = parameter in _OURS or parameter.endswith(("_low", "_high"))
    return f"{parameter}_value" if is_taken else parameter


def fits_table(games: Games, turns: list[Turns], fits: list[Fitted], unit: float) -> pd.DataFrame:
    """Return the table with a row for each person and policy."""
    people = games.people
    who = {"game": [each.game.name for each in people], "player": [each.label for each in people]}
    with_prior = any(fit.prior for fit in fits)
    table = pd.concat(
        [
            pd.DataFrame(who | _columns(fit, turns, with_prior) | _unit(fit, fits, unit))
            for fit in fits
        ]
    )
    order = [*(name for name in table if name in _OURS), *(n for n in table if n not in _OURS)]
    return table[order].sort_index(kind="stable").reset_index(drop=True)


def _unit(fit: Fitted, fits: list[Fitted], unit: float) -> dict[str, float]:
    """Return the amount that is 1 for a policy's parameters, unless it is 1 for all."""
    if unit == 1 or not any(each.candidate.keeps_unit_of_search for each in fits):
        return {}
    return {"reward_unit": unit if fit.candidate.keeps_unit_of_search else 1.0}


def _columns(fit: Fitted, turns: list[Turns], with_prior: bool) -> dict[str, Any]:
    """Return one policy's columns of the table of fits."""
    candidate, choices = fit.candidate, np.array([each.choices for each in turns])
    columns: dict[str, Any] = {"policy": candidate.label, "choices": choices}
    columns["log_likelihood"] = [each.log_likelihood for each in fit.estimates]
    columns |= fit.criteria(choices)
    columns |= {"held_out": fit.held_out, "held_out_choices": list(map(held_out_of, choices))}
    if with_prior:
        columns["max_log_likelihood"] = [each.log_likelihood for each in fit.likeliest]
    columns["flags"] = ["; ".join(_flags(fit, n, own)) or NO_FLAGS for n, own in enumerate(turns)]
    ends, free = np.array([each.ends for each in fit.estimates]), list(candidate.free)
    for name in candidate.numbers:
        if name in free:
            axis = free.index(name)
            has_effect = [each.counts[axis] for each in fit.estimates]
            found = np.where(has_effect, [fit.values[:, axis], *ends[:, axis].T], nan)
            columns |= Estimate(*found).columns(column_of(name))
        else:
            columns[column_of(name)] = getattr(candidate.policy, name)
    return columns


def _flags(fit: Fitted, person: int, turns: Turns) -> Iterator[str]:
    """Yield what makes one person's fit doubtful."""
    estimate = fit.estimates[person]
    if turns.choices < max(_FEW, _FEW_FOR_A_PARAMETER * estimate.counts.sum()):
        yield "few choices"
    if len(set(turns.arm[turns.is_fitted].tolist())) == 1:
        yield "only one arm"
    if estimate.log_likelihood == -inf:
        yield _IMPOSSIBLE
    by_chance = -held_out_of(turns.choices) * log(turns.inputs["plays"].shape[1])
    if -inf < estimate.log_likelihood and fit.held_out[person] < by_chance - _FAR:
        yield _OVERFITTED
    yield from estimate.flags


def cautions(fits: pd.DataFrame, fitted: list[Fitted]) -> Iterator[str]:
    """Yield notices about parameters without estimates, and players with doubtful fits."""
    for fit in fitted:
        if idle := fit.without_effect:
            yield (
                f'in "{fit.candidate.label}", no choice says anything of {" or ".join(idle)}, '
                "as when all play alone, so the tables have no estimate there"
            )
        if shared := _left_to_the_prior(fit):
            yield (
                f'in "{fit.candidate.label}", the prior all but decides {" and ".join(shared)}, '
                "so each player’s estimate is in effect the group’s"
            )
    for flag, meaning in _CAUTIONS.items():
        rows = fits[fits["flags"].str.contains(flag)].drop_duplicates(["game", "player"])
        if len(rows):
            first = f'"{rows["player"].iloc[0]}" in game "{rows["game"].iloc[0]}"'
            players = counted(len(rows), "player")
            yield f"{players} {meaning}, the first being {first}; see flags in fits.csv"


def _left_to_the_prior(fit: Fitted) -> list[str]:
    """Return the parameters whose estimates hardly differ, beside the prior's own range."""
    if not fit.prior:
        return []
    alike, reach = [], 2 * fit.prior.sd
    widths = expit(fit.prior.mean + reach) - expit(fit.prior.mean - reach)
    for axis, (name, (low, high)) in enumerate(fit.candidate.free.items()):
        if own := fit.affected_by(axis):
            spread = np.ptp(np.quantile([each.values[axis] for each in own], [0.25, 0.75]))
            if spread < _ALIKE * (high - low) * widths[axis]:
                alike.append(name)
    return alike


def _complexity(fitted: Sequence[Fitted]) -> np.ndarray:
    """Rank policies by whether they copy, and then by how many parameters they have."""
    most = max(len(fit.candidate.free) for fit in fitted) + 1
    return np.array([fit.candidate.is_social * most + len(fit.candidate.free) for fit in fitted])


def wins(losses: Sequence[np.ndarray] | np.ndarray, fitted: Sequence[Fitted]) -> np.ndarray:
    """Return [policy, person], with 1 for the lowest. The simplest of those that tie share it."""
    is_lowest = np.array(losses) <= np.min(losses, axis=0) + _TIED
    ranks = np.where(is_lowest, _complexity(fitted)[:, None], inf)
    is_best = ranks == ranks.min(axis=0)
    return is_best / is_best.sum(axis=0)


def comparison_table(fits: pd.DataFrame, fitted: list[Fitted], are_alone: bool) -> pd.DataFrame:
    """Return the table with a row for each policy, the lowest BIC first."""
    labels = fits["policy"].unique()
    sums = ["log_likelihood", "aic", "bic", "held_out"]
    each = {name: fits[name].to_numpy().reshape(-1, len(labels)).T for name in sums}
    table = pd.DataFrame({"policy": labels} | {name: each[name].sum(axis=1) for name in sums})
    for name, sign in (("aic", 1), ("bic", 1), ("held_out", -1)):
        table[f"best_by_{name}"] = wins(sign * each[name], fitted).sum(axis=1)
    # Of two that fit alike, as a social policy and a lone one do alone, the simpler comes first.
    is_lowest = table["bic"] <= table["bic"].min() + _TIED * len(fits) / len(labels)
    order = np.lexsort((_complexity(fitted), table["bic"].mask(is_lowest, -inf).round(3)))
    best = each["bic"][order[0]]
    units = pd.factorize(fits["player" if are_alone else "game"].to_numpy()[:: len(labels)])[0]
    if not units.any():  # one game, so the interval is about its players
        units = np.arange(len(best))
    claims = max(1, comb(len(labels), 2))  # any policy might have come first
    gaps = pd.DataFrame(_gap(own, best, units, claims).columns("bic_gap") for own in each["bic"])
    return table.join(gaps.dropna(axis=1)).iloc[order].reset_index(drop=True)


def _gap(bics: np.ndarray, best: np.ndarray, units: np.ndarray, claims: int) -> Estimate:
    """Return a policy's mean gap in BIC for a player, with an interval clustered by `units`.

    The players of a game share their luck, so they count as one draw.
    """
    is_same = np.allclose(bics, best, rtol=0, atol=_TIED)
    if not (is_same or np.isfinite(bics).all()):
        return Estimate(inf, inf, inf)
    gaps = np.zeros(len(bics)) if is_same else bics - best
    mean, sizes = float(gaps.mean()), np.bincount(units)
    if len(sizes) == 1:
        return Estimate(mean, nan, nan)
    # The jackknife, since the plain sandwich is too narrow where a few games have most players.
    without_each = (gaps.sum() - np.bincount(units, gaps)) / (len(gaps) - sizes)
    half = float(margin((len(sizes) - 1) * sd_of(without_each), len(sizes), claims))
    return Estimate(mean, mean - half, mean + half)


def parameters_table(fits: list[Fitted], unit: float) -> pd.DataFrame:
    """Return a row for each free parameter, which sums up the people on whom it has an effect."""
    rows = []
    for fit in fits:
        for axis, (name, (low, high)) in enumerate(fit.candidate.free.items()):
            if not (own := fit.affected_by(axis)):
                continue
            flags = [flag for each in own for flag in each.flags]
            row = {"policy": fit.candidate.label, "parameter": name, "players": len(own)}
            quartiles = np.quantile([each.values[axis] for each in own], [0.5, 0.25, 0.75])
            row |= dict(zip(("median", "lower_quartile", "upper_quartile"), quartiles, strict=True))
            row |= {"lower_bound": low, "upper_bound": high}
            row["at_a_bound"] = sum(flag.startswith(f"{name} at ") for flag in flags)
            row["not_identified"] = flags.count(f"{name} not identified")
            if fit.prior:
                row["prior"] = low + (high - low) * expit(fit.prior.mean[axis])
            rows.append(row | _unit(fit, fits, unit))
    return pd.DataFrame(rows, columns=None if rows else ["policy", "parameter", "players"])
