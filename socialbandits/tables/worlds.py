"""From the chunks of a study of parallel worlds to its tables. Starts are the unit throughout."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analysis import worlds
from socialbandits.analysis.intervals import difference_of, mean_of, mean_of_shares
from socialbandits.measures.outcome import Chunk, group_names
from socialbandits.running.plan import Store
from socialbandits.scenario.study import Condition, Study
from socialbandits.tables.gathering import chunks_of

WHOLE_START, POSITION = "the whole start", "followers at the start"
_MUCH = 0.15
_OF_RUNS = ("gini", "merit", "leader_percentile")


def worlds_tables(study: Study, store: Store) -> dict[str, pd.DataFrame]:
    """Each has a column `point`, as the tables of `Records` do."""
    rows: dict[str, list[dict[str, Any]]] = {"worlds": [], "explained": [], "differences": []}
    starts, shares = [], []
    for point, condition in enumerate(study.conditions):
        measured, explained = [], []
        for number, start in enumerate(_starts(condition, store)):
            if number == 0:
                shares.append(_shares(condition, start).assign(point=point))
            measured.append(_measured(start))
            explained.append(_explained(condition, start))
        starts.append(pd.DataFrame(measured))
        rows["worlds"].append(_summary(condition, starts[point]) | {"point": point})
        rows["explained"] += [
            {"factor": factor, "kind": kind, "point": point}
            | mean_of(np.array([each[factor, kind] for each in explained])).columns("explained")
            for factor, kind in explained[0]
        ]
    rows["differences"] += _differences(study, starts)
    by_start = (x.rename_axis("start").reset_index().assign(point=p) for p, x in enumerate(starts))
    tables = {name: pd.DataFrame(each) for name, each in rows.items() if each}
    return tables | {"starts": pd.concat(by_start), "shares": pd.concat(shares)}


def unexplained(study: Study, explained: pd.DataFrame) -> Iterator[str]:
    """A notice for each condition in which the factors miss much of what repeats."""
    for condition, (_, rows) in zip(study.conditions, explained.groupby("point"), strict=True):
        *factors, whole = rows.itertuples()
        found = np.nansum([max(each.explained, 0) for each in factors])
        if whole.explained_low - found > _MUCH:
            yield (
                f'condition "{condition.label}": {whole.explained:.0%} of the variance in '
                f"followers repeats from world to world, but the factors explain only {found:.0%}. "
                "The cause may be something else in the start, or a trait that favours a narrow "
                "range of its values, which the fit understates; look at the figures of shares"
            )


def _starts(condition: Condition, store: Store) -> Iterator[Chunk]:
    """The worlds of each start, which may lie in several chunks."""
    waiting: list[Chunk] = []
    for runs, chunk in chunks_of(condition, store):
        names = [name for name in chunk if name.startswith(("agent/", "run/"))]
        for place in range(len(runs)):
            waiting.append({name: chunk[name][place] for name in names})
            if len(waiting) == condition.worlds:
                yield {name: np.array([world[name] for world in waiting]) for name in names}
                waiting = []


def _measured(start: Chunk) -> dict[str, float]:
    followers = start["agent/followers"]
    return {
        "unpredictability": worlds.unpredictability(followers),
        "same_leader": worlds.same_leader(followers),
        "regret": start["agent/regret"].mean(),
        **{name: mean_of(start[f"run/{name}"]).value for name in _OF_RUNS},
    }


def _explained(condition: Condition, start: Chunk) -> dict[tuple[str, str], float]:
    setting, followers = condition.setting, start["agent/followers"]
    factors = {(name, "trait"): start[f"agent/{name}"][0] for name in setting.differences.names}
    for place, group in enumerate(setting.groups):
        factors[group.name, "group"] = 1.0 * (start["agent/group"][0] == place)
    factors[POSITION, "position"] = 1.0 * start["agent/followers_at_start"][0]
    explained = {key: worlds.explained_by(values, followers) for key, values in factors.items()}
    return explained | {(WHOLE_START, "total"): worlds.fixed_by_start(followers)}


def _summary(condition: Condition, by_start: pd.DataFrame) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, values in by_start.items():
        if name == "same_leader":
            row |= mean_of_shares(values.to_numpy()).columns(name)
            row["chance"] = 1 / condition.setting.agents
        else:
            row |= mean_of(values.to_numpy()).columns(name)
    return row | {"starts": len(by_start), "worlds": condition.worlds}


def _differences(study: Study, starts: list[pd.DataFrame]) -> Iterator[dict[str, Any]]:
    for point, own in enumerate(starts):
        others = {"baseline": study.baseline_of(point), "null model": study.nulls.get(point)}
        for role, other in ((k, v) for k, v in others.items() if v is not None):
            for name in own:
                difference = difference_of(own[name].to_numpy(), starts[other][name].to_numpy())
                against = {"against": study.conditions[other].label, "role": role}
                yield against | {"measure": name, "point": point} | difference.columns("difference")


def _shares(condition: Condition, start: Chunk) -> pd.DataFrame:
    """A row for each world and agent."""
    setting, followers = condition.setting, start["agent/followers"]
    labels = [str(label) for label in setting.network.sample.labels]
    kept = ["followers_at_start", *setting.differences.names]
    return pd.DataFrame(
        {
            "world_number": np.repeat(np.arange(len(followers)), len(labels)),
            "label": labels * len(followers),
            "group": np.array(group_names(condition))[start["agent/group"].ravel()],
            "followers": followers.ravel(),
            "share_of_follows": worlds.shares_of(followers).ravel(),
            **{name: start[f"agent/{name}"].ravel() for name in kept},
        }
    )
