"""Contacts: in each round, the arcs are the pairs of one window of time."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np

from socialbandits.core.timeline import Schedule
from socialbandits.errors import require
from socialbandits.world.mind import NO_ARM
from socialbandits.world.module import START, Module, NullModel, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.tables import Arcs, World, new_arcs

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting


class Windows(NamedTuple):
    """Holds a timeline, each run's order of its windows, and a copy of one run's former arcs."""

    start: np.ndarray
    source: np.ndarray
    target: np.ndarray
    is_mutual: bool
    order: np.ndarray  # [run, place]; later windows keep their places
    room: int  # for the arcs of one run
    old_first: np.ndarray  # [agent of a run + 1]; these three are empty under perfect sight
    old_watched: np.ndarray
    old_held: np.ndarray


def meet(state: Windows, world: World, _: Any, t: int) -> None:
    """Make the contacts of round t each run's arcs. An arc that stays keeps what it holds."""
    size, place = world.agents.size, (t - 1) % (len(state.start) - 1)
    for run in range(world.means.runs):
        window = state.order[run, place] if place < state.order.shape[1] else place
        if len(state.old_first):
            _copy_arcs(state, world.arcs, run * size, size)
        _make_room(state, world.arcs, window, run, size)
        _list_arcs(state, world.arcs, window, run * size)
        if len(state.old_first):
            _carry_over(state, world.arcs, run * size, size)


def _make_room(state: Windows, arcs: Arcs, window: int, run: int, size: int) -> None:
    """Leave a run's agents with no arcs, and with room for those of a window."""
    base, free = run * size, run * state.room
    for agent in range(base, base + size):
        arcs.degree[agent] = 0
    for row in range(state.start[window], state.start[window + 1]):
        arcs.degree[base + state.source[row]] += 1
        arcs.degree[base + state.target[row]] += state.is_mutual
    for agent in range(base, base + size):
        arcs.first[agent], free = free, free + arcs.degree[agent]
        arcs.degree[agent] = 0


def _list_arcs(state: Windows, arcs: Arcs, window: int, base: int) -> None:
    """Give a run's agents the arcs of a window. Each one's come in order, as the rows do."""
    for row in range(state.start[window], state.start[window + 1]):
        one, other = base + state.source[row], base + state.target[row]
        arcs.watched[arcs.first[one] + arcs.degree[one]] = other
        arcs.degree[one] += 1
        if state.is_mutual:
            arcs.watched[arcs.first[other] + arcs.degree[other]] = one
            arcs.degree[other] += 1


def _copy_arcs(state: Windows, arcs: Arcs, base: int, size: int) -> None:
    """Keep a run's arcs, and what they hold, before they are replaced."""
    count = 0
    for agent in range(size):
        first = arcs.first[base + agent]
        for arc in range(first, first + arcs.degree[base + agent]):
            state.old_watched[count], state.old_held[count] = arcs.watched[arc], arcs.held[arc]
            count += 1
        state.old_first[agent + 1] = count


def _carry_over(state: Windows, arcs: Arcs, base: int, size: int) -> None:
    """Let each of a run's arcs hold what it held in the last round, or nothing if it is new."""
    for agent in range(size):
        first = arcs.first[base + agent]
        old, stop = state.old_first[agent], state.old_first[agent + 1]
        for arc in range(first, first + arcs.degree[base + agent]):
            while old < stop and state.old_watched[old] < arcs.watched[arc]:
                old += 1
            stays = old < stop and state.old_watched[old] == arcs.watched[arc]
            arcs.held[arc] = state.old_held[old] if stays else NO_ARM


class Meetings(Module):
    """Plays a network of contacts, window by window."""

    lists_arcs = True

    def __init__(self, setting: "Setting") -> None:
        super().__init__(setting)
        self._schedule = cast(Schedule, setting.network.schedule)
        self._timeline = self._schedule.timeline

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        return cls(setting) if setting.network.schedule else None

    def steps(self) -> list[Step | Rating]:
        return [Step(START, meet)]

    def start(self, runs: Runs, world: World) -> Windows:
        timeline, keeps = self._timeline, self.setting.has("is_channel")
        return Windows(
            timeline.start,
            timeline.source,
            timeline.target,
            is_mutual=not timeline.graph.directed,
            order=self._schedule.order(runs.start_keys),
            room=timeline.most_arcs,
            old_first=np.zeros(keeps * (self.setting.agents + 1), np.int64),
            old_watched=np.zeros(keeps * timeline.most_arcs, np.int32),
            old_held=np.zeros(keeps * timeline.most_arcs, np.int16),
        )

    def prepare(self, state: Windows, world: World, first: int, last: int) -> tuple[Windows, World]:
        self.check_rounds(last)
        if len(world.arcs.watched) >= (room := state.room * world.means.runs):
            return state, world
        watched, held = np.zeros(room, np.int32), np.full(room, NO_ARM, np.int16)
        arcs = new_arcs(len(world.agents.present))._replace(watched=watched, held=held)
        return state, world._replace(arcs=arcs)

    def check_rounds(self, rounds: int | None) -> None:
        windows = self._timeline.windows
        if rounds and rounds > windows:
            require(
                self._schedule.repeats,
                f"the contacts fill {windows:,} windows, which is too few for {rounds:,} rounds; "
                "play fewer rounds, shorten network.step, or set network.repeat = true",
            )

    def notices_over(self, rounds: int) -> list[str]:
        timeline, notices = self._timeline, []
        played = min(timeline.windows, max(rounds, self._schedule.shuffled))
        if played < timeline.windows:
            share = timeline.start[played] / timeline.start[-1]
            notices.append(
                f"the rounds reach only the first {played:,} of the {timeline.windows:,} windows, "
                f"which hold {100 * share:.3g}% of the contacts"
            )
        if 2 * (empty := np.count_nonzero(timeline.counts()[:played] == 0)) > played:
            notices.append(f"nobody meets in {empty:,} of the {played:,} windows that are played")
        return notices

    def null_model(self, rounds: int) -> NullModel | None:
        # Only the windows that are played are shuffled, so that the same pairs meet as often.
        shuffle = True if rounds >= self._timeline.windows else rounds
        return None if self._schedule.shuffled else NullModel("network", {"shuffle": shuffle})

    def bytes_per_run(self) -> float:
        return 12 * self._timeline.most_arcs + 20 * self._schedule.shuffled
