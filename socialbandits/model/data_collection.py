"""The model's DataCollector, and reading those of a subclass."""

import re
from functools import partial
from math import nan
from statistics import fmean
from typing import Any

import mesa
import pandas as pd


def _attribute(name: str, agent: Any) -> Any:
    return getattr(agent, name, None)


def _mean_regret(model: Any) -> float:
    """Return the mean regret of the agents who are still in the model."""
    return fmean([place.regret for place in model._places if not place.is_removed] or [nan])


def _best_arm_share(model: Any) -> float:
    """Return the share of the latest round's players who played a best arm."""
    players = (place for place in model._places if place.arm >= 0 and not place.is_removed)
    return fmean([place.loss == 0 for place in players] or [nan])


# `batch_run` puts both levels in one row, where the agents' `regret` hides the model's.
_OF_MODEL = {"regret": _mean_regret, "best_arm_share": _best_arm_share, "mean_regret": _mean_regret}
# Mesa would turn plain names into functions that cannot be pickled.
_OF_AGENTS = {name: partial(_attribute, name) for name in ("label", "action", "reward", "regret")}


def new_collector() -> mesa.DataCollector:
    """Return the model's default `DataCollector`."""
    return mesa.DataCollector(model_reporters=_OF_MODEL, agent_reporters=_OF_AGENTS)


def rows_in(collector: Any) -> int:
    """Return how many rows of model variables a collector holds."""
    return max(map(len, getattr(collector, "model_vars", {}).values()), default=0)


def own_collectors(model: Any) -> dict[str, mesa.DataCollector]:
    """Return the collectors that a subclass has made or added to, by attribute name."""
    return {
        name: each
        for name, each in vars(model).items()
        if isinstance(each, mesa.DataCollector)
        and (
            (each.model_reporters, each.agent_reporters) != (_OF_MODEL, _OF_AGENTS)
            or each.agenttype_reporters
            or each.tables
        )
    }


class CollectorReader:
    """Reads the collectors of a user's model into tables, with the round of each row."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rounds: dict[str, list[int]] = {}
        self.note_round()

    def note_round(self) -> None:
        """Label the rows collected since the last call with this round, as Mesa does not."""
        for name, collector in own_collectors(self._model).items():
            rounds = self._rounds.setdefault(name, [])
            del rounds[rows_in(collector) :]
            rounds += [self._model.round] * (rows_in(collector) - len(rounds))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return all that the model's own collectors hold, by the name of its table in a result."""
        tables = {}
        for name, collector in own_collectors(self._model).items():
            prefix = "" if name == "datacollector" else f"{name}_"
            if collector.model_reporters:
                table = collector.get_model_vars_dataframe()
                tables[f"{prefix}model_vars"] = prefixed(table, round=self._rounds[name])
            if collector.agent_reporters:
                table = collector.get_agent_vars_dataframe()
                tables[f"{prefix}agent_vars"] = self._by_label(table)
            for kind in collector.agenttype_reporters:
                table = collector.get_agenttype_vars_dataframe(kind)
                tables[f"{prefix}agent_vars_{kind.__name__}"] = self._by_label(table)
            for title in collector.tables:
                tables[f"{prefix}table_{title}"] = prefixed(collector.get_table_dataframe(title))
        return {re.sub(r"\W", "_", name): table for name, table in tables.items()}  # for files

    def _by_label(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return a table of agent variables, with columns for the round and the agent's label."""
        labels = {number: str(label) for number, label in self._model._labels.items()}
        steps, ids = (table.index.get_level_values(level) for level in ("Step", "AgentID"))
        return prefixed(table, round=steps.astype(int), agent=[labels.get(each) for each in ids])


def prefixed(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    """Return the table with these columns in front. One that has a reserved name gains a suffix."""
    taken = {*columns, "condition", "point", "run"}
    table = table.reset_index(drop=True).rename(
        columns=lambda name: f"{name}_collected" if name in taken else str(name)
    )
    return pd.concat([pd.DataFrame(columns, index=table.index), table], axis=1)
