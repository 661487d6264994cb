"""Tables with a row for each agent."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from socialbandits.analysis.outcome import Outcome, chunks_of
from socialbandits.experiment.plan import Store
from socialbandits.graph import Graph
from socialbandits.groups import ALL
from socialbandits.scenario.study import Condition, Study

_ROWS = 250_000


def label_texts(graph: Graph) -> pa.Array:
    labels = graph.labels
    if labels.dtype.kind in "iu":
        return pa.array(labels).cast(pa.string())
    return pa.array([str(label) for label in labels], pa.string())


def group_names(condition: Condition) -> list[str]:
    return condition.setting.group_names if condition.setting.groups else [ALL]


def agent_rows(study: Study, store: Store) -> Iterator[pd.DataFrame]:
    """A row for each run and agent, in pieces."""
    trending = any(each.setting.bandit.new_arm for each in study.conditions)
    for point, condition in enumerate(study.conditions):
        labels = label_texts(condition.setting.network.sample)
        groups = pa.array(group_names(condition))
        for runs, chunk in chunks_of(condition, store):
            total = len(runs) * len(labels)
            columns = {k[6:]: v.ravel() for k, v in chunk.items() if k.startswith("agent/")}
            for start in range(0, total, _ROWS):
                run, agent = np.divmod(np.arange(start, min(total, start + _ROWS)), len(labels))
                piece = {name: values[start : start + _ROWS] for name, values in columns.items()}
                piece["group"] = groups.take(piece["group"])
                if trending:
                    parent = piece.pop("parent", np.full(len(run), -1))
                    piece.setdefault("adopted_round", np.full(len(run), np.nan))
                    piece["parent"] = labels.take(pa.array(parent, mask=parent < 0))
                head = {"point": np.full(len(run), point), "run": run + runs.start}
                yield pa.table(head | {"label": labels.take(agent)} | piece).to_pandas()


def example_tables(outcome: Outcome) -> dict[str, pd.DataFrame]:
    """Run 0's network, for drawing. Regret is the mean over runs if all share one graph."""
    example, setting = outcome.named("example/"), outcome.condition.setting
    if not example:
        return {}
    first = outcome.first_run
    same_seats = not (setting.network.random or setting.rewiring) and all(
        group.nodes or group.where for group in setting.groups
    )
    nodes = {
        "label": label_texts(setting.network.sample).to_pylist(),
        "group": np.array(group_names(outcome.condition))[first["group"]],
        "regret": outcome.mean_by_agent if same_seats else first["regret"],
        "over_all_runs": same_seats,
    }
    rounds, agents = example["rounds"], setting.agents
    arcs = [
        pd.DataFrame({"round": t, "watcher": watcher, "watched": watched})
        for t, (watcher, watched) in zip([0, *rounds], example["arcs"], strict=False)
    ]
    frames = {
        "round": np.repeat(rounds, agents),
        "agent": np.tile(np.arange(agents), len(rounds)),
        "arm": example["arm"].ravel(),
    }
    return {
        "example_nodes": pd.DataFrame(nodes),
        "example_arcs": pd.concat(arcs),
        "example_frames": pd.DataFrame(frames),
    }
