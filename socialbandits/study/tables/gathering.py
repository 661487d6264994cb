"""Gathers a condition's chunks. Values for each agent are reduced as they pass."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import require
from socialbandits.running.stores import Chunk, Store
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.outcome import CURVE, STAYERS, Outcome, joined


def chunks_of(condition: Condition, store: Store) -> Iterator[tuple[range, Chunk]]:
    """Yield each saved chunk of a condition with its runs. Raise `InputError` if any is missing."""
    held = store.held(condition)
    require(
        sum(map(len, held)) == condition.size.runs,
        f'the runs of condition "{condition.label}" are no longer in the result folder, which has '
        "been overwritten, moved or damaged; run the scenario again",
    )
    return ((runs, store.get(condition, runs)) for runs in held)


def gather(condition: Condition, store: Store) -> Outcome:
    """Return what all the chunks of a condition come to."""
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    scripted = np.array([policy.scripted for policy in condition.setting.policies])
    curves: dict[str, Any] = defaultdict(int)
    by_agent = np.zeros(condition.setting.agents)
    by_rank: Any = 0
    by_degree, first_run = pd.DataFrame(columns=["runs", "sum", "squares"], dtype=float), {}
    for runs, chunk in chunks_of(condition, store):
        for name, values in chunk.items():
            if name.startswith("agent/") and runs.start == 0:
                first_run[name.removeprefix("agent/")] = values[0].copy()
            elif name.startswith(CURVE):
                curves[name] += values.astype(object)
            elif not name.startswith(("agent/", STAYERS)):
                parts[name].append(values)
        by_agent = _run_by_run(by_agent, chunk["agent/regret"])
        by_rank = by_rank + np.sort(chunk["agent/followers"]).sum(axis=0)[::-1]
        by_degree = _by_degree(by_degree, chunk, ~scripted[chunk["agent/group"]] & chunk[STAYERS])
    arrays = {name: joined(name, values) for name, values in parts.items()} | curves
    count = condition.size.runs
    return Outcome(condition, arrays, by_degree, by_agent / count, by_rank / count, first_run)


def _run_by_run(total: Any, rows: np.ndarray) -> np.ndarray:
    """Return a total with each run's row added in turn, so that chunks change no last digit."""
    return np.vstack([total, rows]).cumsum(axis=0)[-1]


def _by_degree(sums: pd.DataFrame, chunk: Chunk, learner: np.ndarray) -> pd.DataFrame:
    """Add a chunk to the count, sum and sum of squares of runs' mean regret by learners' degree."""
    degrees, column = np.unique(chunk["agent/degree"][learner], return_inverse=True)
    shape = len(learner), len(degrees)
    cell = np.nonzero(learner)[0] * len(degrees) + column
    agents = np.bincount(cell, minlength=np.prod(shape)).reshape(shape)
    totals = np.bincount(cell, chunk["agent/regret"][learner], np.prod(shape)).reshape(shape)
    means = totals / np.maximum(1, agents)
    sums = sums.reindex(np.union1d(sums.index.astype(degrees.dtype), degrees), fill_value=0.0)
    for name, rows in {"runs": agents > 0, "sum": means, "squares": means**2}.items():
        sums.loc[degrees, name] = _run_by_run(sums.loc[degrees, name], rows)
    return sums
