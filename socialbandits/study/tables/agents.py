"""The table with a row for each run and agent."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from socialbandits.core.graph import Graph
from socialbandits.running.stores import Store
from socialbandits.scenario.study import Study
from socialbandits.study.measures import all_measures
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.outcome import group_names
from socialbandits.study.tables.gathering import chunks_of
from socialbandits.world.tables import NOBODY

_ROWS = 250_000


def _label_texts(graph: Graph) -> pa.Array:
    """Return the agents' labels as text."""
    labels = graph.labels
    if labels.dtype.kind in "iu":
        return pa.array(labels).cast(pa.string())
    return pa.array([str(label) for label in labels], pa.string())


def optional_columns(study: Study) -> dict[str, type[Measure]]:
    """Return the agents' columns that only some conditions have. Each comes with its measure."""
    measures = [each for each in all_measures() if any(map(each.applies_to, study.conditions))]
    return {name: each for each in measures for name, c in each.columns.items() if c.of_agents}


def agent_rows(study: Study, store: Store) -> Iterator[pd.DataFrame]:
    """Yield the table with a row for each run and agent, in pieces that fit in memory."""
    optional = optional_columns(study)
    traits = dict.fromkeys(n for each in study.conditions for n in each.setting.differences.names)
    for point, condition in enumerate(study.conditions):
        labels = _label_texts(condition.setting.network.sample)
        groups = pa.array(group_names(condition))
        fixed = {name: condition.setting.differences.fixed(name) for name in traits}
        for runs, chunk in chunks_of(condition, store):
            total = len(runs) * len(labels)
            columns = {k[6:]: v.ravel() for k, v in chunk.items() if k.startswith("agent/")}
            for start in range(0, total, _ROWS):
                run, agent = np.divmod(np.arange(start, min(total, start + _ROWS)), len(labels))
                piece = {name: values[start : start + _ROWS] for name, values in columns.items()}
                own = {name: piece.pop(name, fixed[name][piece["group"]]) for name in traits}
                piece["group"] = groups.take(piece["group"])
                for name, measure in optional.items():
                    if measure.columns[name].names_an_agent:
                        numbers = piece.pop(name, np.full(len(run), NOBODY))
                        piece[name] = labels.take(pa.array(numbers, mask=numbers == NOBODY))
                    else:
                        usual = np.full(len(run), measure.in_plain_world(name, condition))
                        piece[name] = piece.pop(name, usual).astype(float)
                head = {"point": np.full(len(run), point), "run": run + runs.start}
                yield pa.table(head | {"label": labels.take(agent)} | piece | own).to_pandas()
