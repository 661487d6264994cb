"""Keeps snapshots of run 0, from which the report draws the network."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.rounds import SNAPSHOTS, evenly_spaced
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.outcome import Outcome, group_names
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.mind import NO_ARM

MOST_AGENTS, MOST_EDGES = 400, 20_000  # a larger drawing is slow to lay out and shows little
MOST_DRAWN = 12  # conditions whose networks are kept for drawing
TABLES = ("example_nodes", "example_arcs", "example_frames")


class NetworkSnapshots(Measure):
    """Keeps run 0's arcs, and each agent's most played arm, at evenly spaced rounds."""

    order = 0

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the condition has a network that is small enough to draw."""
        return 1 < condition.setting.agents <= MOST_AGENTS

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        setting = batch.setting
        self._is_drawn = batch.runs.numbers[0] == 0 and batch.runs.graphs[0].edges <= MOST_EDGES
        if not self._is_drawn:
            return
        moving = setting.arcs_move_every or setting.has("moves_means")
        self._times = evenly_spaced(self.rounds, SNAPSHOTS if moving else 1)
        self.stops = set(self._times.tolist())
        self._arcs = [self._arcs_now()]
        self._plays = [np.zeros((setting.agents, setting.bandit.all_arms), int)]

    def _arcs_now(self) -> np.ndarray:
        """Return run 0's arcs as they are now, as rows of round, watcher and watched."""
        watcher, watched = self.batch.arcs()
        arcs = np.column_stack([np.full(len(watcher), self.batch.round), watcher, watched])
        there = self.batch.there().ravel() | (self.batch.round == 0)
        is_shown = (watcher < self.batch.setting.agents) & there[watcher] & there[watched]
        return np.unique(arcs[is_shown], axis=0)

    def see(self, stretch: Stretch) -> None:
        """Keep run 0's counts of plays, and its arcs if they move, when a snapshot is due."""
        if self.batch.round in self.stops:
            self._plays.append(self.batch.plays()[0])
            if self.batch.arcs_move_every:
                self._arcs.append(self._arcs_now())

    def results(self) -> Chunk:
        """Return the rounds, arcs and most played arms of the snapshots, if the batch has run 0."""
        if not self._is_drawn:
            return {}
        lately = np.diff(self._plays, axis=0)
        # An agent who has not played lately or is new, shows its favourite arm.
        has_gone_on = lately.any(axis=2, keepdims=True) & (lately >= 0).all(axis=2, keepdims=True)
        shown = np.where(has_gone_on, lately, self._plays[1:])
        return {
            "example/rounds": self._times,
            "example/arcs": np.concatenate(self._arcs),
            "example/arm": np.where(shown.any(axis=2), shown.argmax(axis=2), NO_ARM),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return the tables of nodes, arcs and frames from which run 0 is drawn.

        Regret is the mean over runs if every run has the same graph and groups.
        """
        example, setting = outcome.named("example/"), outcome.condition.setting
        if not example:
            return {}
        same_groups = all(group.nodes or group.where for group in setting.groups)
        same_seats = same_groups and not (setting.network.random or outcome.arcs_move)
        nodes = {
            "label": [str(label) for label in setting.network.sample.labels],
            "group": np.array(group_names(outcome.condition))[outcome.first_run["group"]],
            "regret": outcome.mean_by_agent if same_seats else outcome.first_run["regret"],
            "over_all_runs": same_seats,
        }
        arcs = pd.DataFrame(example["arcs"], columns=["round", "watcher", "watched"])
        arcs = arcs.astype({"watcher": np.int32, "watched": np.int32})
        if not outcome.arcs_move:
            arcs = arcs[arcs["round"] == 0]
        frames = {
            "round": np.repeat(example["rounds"], setting.agents),
            "agent": np.tile(np.arange(setting.agents), len(example["rounds"])),
            "arm": example["arm"].ravel(),
        }
        return dict(zip(TABLES, (pd.DataFrame(nodes), arcs, pd.DataFrame(frames)), strict=True))

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figure of the networks, but for rewired ones, which are drawn elsewhere."""
        from socialbandits.study.figures.networks import networks_figure

        rewired = records.points_in("emergence")
        if points := [each for each in records.points_in("example_nodes") if each not in rewired]:
            networked = [at for at, each in enumerate(records.conditions) if each["agents"] > 1]
            wanted = [point for point in networked if point not in rewired]
            text = (
                "Colours are means over all runs. Where the network or the groups are drawn afresh "
                "for each run, those of run 0 are shown, and each agent has its group’s mean."
            )
            figure = networks_figure(records, points, len(wanted))
            yield Picture(
                "networks", "Networks", figure, text + left_undrawn(points, wanted), ("regret",)
            )


def left_undrawn(drawn: list[int], wanted: list[int]) -> str:
    """Return a sentence that says why only some conditions are drawn, or "" if all are."""
    if len(drawn) == len(wanted):
        return ""
    return (
        f" Only {len(drawn)} of these {len(wanted):,} conditions are drawn: a report draws the "
        f"first {MOST_DRAWN} that have at most {MOST_AGENTS} agents and {MOST_EDGES:,} edges."
    )
