"""From the chunks of a study of parallel worlds to its tables. Starts are the unit throughout."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analyses.worlds import statistics
from socialbandits.analyses.worlds.explained_variance import explained_in_each
from socialbandits.running.stores import Chunk, Store
from socialbandits.scenario.study import Condition, Study
from socialbandits.stats.differences import NOT_COMPARED, difference_of
from socialbandits.stats.intervals import FROM_ZERO, SHARE, Estimate, Sample, mean_of
from socialbandits.stats.lock_in import at_risk, cost_at_risk
from socialbandits.study.measures import all_columns
from socialbandits.study.measures.outcome import group_names
from socialbandits.study.tables.gathering import chunks_of
from socialbandits.study.tables.samples import Samples

WHOLE_START, POSITION, ARRIVAL = "the whole start", "followers at the start", "arrival"
ARRIVAL_ROUND = "arrival_round"  # its column among the shares
_OF_RUNS = ("gini", "merit", "leader_percentile")
_ADDED_BY_LOCK_IN = "regret/added_by_lock_in"


def worlds_tables(
    study: Study, store: Store, claims: int
) -> tuple[dict[str, pd.DataFrame], list[Samples]]:
    """Return the tables, with a column `point` as in `Records`, and each start's values."""
    rows: dict[str, list[dict[str, Any]]] = {"worlds": [], "explained": [], "differences": []}
    samples, wholes, by_start, shares = [], [], [], []
    for point, condition in enumerate(study.conditions):
        first, here = next(_starts(condition, store)), {"point": point}
        shares.append(_shares(condition, first).assign(**here))
        measured = pd.DataFrame(map(_measured, _starts(condition, store)))
        wholes.append(Sample(measured.pop(WHOLE_START).to_numpy(), (-np.inf, 1)))
        samples.append(_samples(condition, measured, first["agent/group"][0]))
        by_start.append(
            measured[list(samples[point])].rename_axis("start").reset_index().assign(**here)
        )
        rows["worlds"].append(_summary(condition, samples[point]) | here)
        rows["explained"] += [row | here for row in _explained(condition, store, wholes[point])]
    rows["differences"] += _differences(study, samples, claims)
    tables = {name: pd.DataFrame(each) for name, each in rows.items() if each}
    tables |= {"starts": pd.concat(by_start), "shares": pd.concat(shares)}
    return tables, [own | {"explained": whole} for own, whole in zip(samples, wholes, strict=True)]


def _starts(condition: Condition, store: Store) -> Iterator[Chunk]:
    """Yield the arrays of each start's worlds, which may lie in several chunks."""
    waiting: list[Chunk] = []
    for runs, chunk in chunks_of(condition, store):
        names = [name for name in chunk if name.startswith(("agent/", "run/", "regret/"))]
        for place in range(len(runs)):
            waiting.append({name: chunk[name][place] for name in names})
            if len(waiting) == condition.worlds:
                yield {name: np.array([world[name] for world in waiting]) for name in names}
                waiting = []


def _measured(start: Chunk) -> dict[str, Any]:
    """Return one start's value of each measure."""
    followers = start["agent/followers"]
    return {
        "unpredictability": statistics.unpredictability(followers),
        "same_leader": statistics.same_leader(followers),
        "regret": start["agent/regret"].mean(),
        **{name: Sample(start[f"run/{name}"]).mean for name in _OF_RUNS},
        WHOLE_START: statistics.fixed_by_start(followers),
        _ADDED_BY_LOCK_IN: start[_ADDED_BY_LOCK_IN].mean(axis=0),
    }


def _samples(condition: Condition, measured: pd.DataFrame, membership: np.ndarray) -> Samples:
    """Return each measure's values over the starts, allowing for rare runs."""
    values = {name: column.to_numpy() for name, column in measured.items()}
    regret = Sample(values["regret"], FROM_ZERO)
    each = values[_ADDED_BY_LOCK_IN].mean() / np.maximum(1, condition.setting.group_sizes)
    cost = cost_at_risk(at_risk(condition, membership), each[membership]) / condition.worlds
    return {
        "unpredictability": Sample(values["unpredictability"], SHARE),
        "same_leader": Sample(values["same_leader"], SHARE, is_share=True),
        "regret": regret.allowing(regret.mean + cost),  # if one world of a start locked in
        **{name: all_columns()[name].sample(values[name]) for name in _OF_RUNS},
    }


def redrawn_traits(condition: Condition) -> list[str]:
    """Return the traits that newcomers draw afresh, and that are therefore no part of a start."""
    return condition.setting.differences.drawn if condition.setting.has("redraws_traits") else []


def _arrival(condition: Condition, start: Chunk) -> np.ndarray | None:
    """Return the first round of each agent's group, as [world, agent]; None if none is late."""
    rounds = np.array([*(group.first_round for group in condition.setting.groups), 1])
    return rounds[start["agent/group"]] if (rounds > 1).any() else None


def _factors(condition: Condition, start: Chunk) -> dict[tuple[str, str], np.ndarray]:
    """Return each agent's value of each factor, by the factor's name and kind."""
    setting = condition.setting
    factors = {(name, "trait"): start[f"agent/{name}"][0] for name in setting.differences.names}
    for place, group in enumerate(setting.groups):
        factors[group.name, "group"] = 1.0 * (start["agent/group"][0] == place)
    if (arrival := _arrival(condition, start)) is not None:
        factors[ARRIVAL, "arrival"] = 1.0 * arrival[0]
    return factors | {(POSITION, "position"): 1.0 * start["agent/followers_at_start"][0]}


def _explained(condition: Condition, store: Store, whole: Sample) -> Iterator[dict[str, Any]]:
    """Yield a row for each factor, with the share of the variance in followers that it explains."""

    def pairs(key: tuple[str, str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return (
            (_factors(condition, x)[key], x["agent/followers"]) for x in _starts(condition, store)
        )

    for factor, kind in _factors(condition, next(_starts(condition, store))):
        explained = Estimate(np.nan, np.nan, np.nan)
        if not (kind == "trait" and factor in redrawn_traits(condition)):
            explained = explained_in_each(partial(pairs, (factor, kind)), whole)
        yield {"factor": factor, "kind": kind} | explained.columns("explained")
    yield {"factor": WHOLE_START, "kind": "total"} | mean_of(whole).columns("explained")


def _summary(condition: Condition, samples: Samples) -> dict[str, Any]:
    """Return one condition's row: the mean and interval of each measure."""
    row: dict[str, Any] = {}
    for name, sample in samples.items():
        row |= mean_of(sample).columns(name)
        if name == "same_leader":
            row["chance"] = 1 / condition.setting.agents
    return row | {"starts": condition.size.runs // condition.worlds, "worlds": condition.worlds}


def _differences(study: Study, samples: list[Samples], claims: int) -> Iterator[dict[str, Any]]:
    """Yield a row for each measure of each condition, less its baseline's and its null model's."""
    for point, own in enumerate(samples):
        others = {"baseline": study.baseline_of(point), "null model": study.nulls.get(point)}
        for role, other in ((k, v) for k, v in others.items() if v is not None):
            against = {"against": study.conditions[other].label, "role": role}
            for name in own:
                difference = NOT_COMPARED
                if study.are_comparable(point, other):
                    difference = difference_of(own[name], samples[other][name], claims)
                yield against | {"measure": name, "point": point} | difference.columns()


def _shares(condition: Condition, start: Chunk) -> pd.DataFrame:
    """Return a row for each world and agent of one start."""
    setting, followers = condition.setting, start["agent/followers"]
    labels = [str(label) for label in setting.network.sample.labels]
    kept = ["followers_at_start", *setting.differences.names]
    arrival = _arrival(condition, start)
    return pd.DataFrame(
        {
            "world_number": np.repeat(np.arange(len(followers)), len(labels)),
            "label": labels * len(followers),
            "group": np.array(group_names(condition))[start["agent/group"].ravel()],
            "followers": followers.ravel(),
            "share_of_follows": statistics.shares_of(followers).ravel(),
            **({} if arrival is None else {ARRIVAL_ROUND: arrival.ravel()}),
            **{name: start[f"agent/{name}"].ravel() for name in kept},
        }
    )
