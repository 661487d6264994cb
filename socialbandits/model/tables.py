"""Takes the modules' steps for one Mesa model, and keeps its places and the tables in step."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from socialbandits.core.limits import WIDTH
from socialbandits.errors import require
from socialbandits.model.place import Place
from socialbandits.world.mind import NO_ARM
from socialbandits.world.module import CHOICE, END, ENTRY, MOMENTS, SIGHT, START, Rating
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting
from socialbandits.world.stage import Stage, as_views, means_in, rate_pair
from socialbandits.world.tables import World, new_arcs, note_moved, note_newcomer, note_play
from socialbandits.world.weights import NO_REWIRING

if TYPE_CHECKING:
    from socialbandits.model.agent import BanditAgent


class _Watched:
    """Shows the minds' counts of their neighbours' plays as the array that modules index."""

    def __init__(self, agents: Sequence["BanditAgent"]) -> None:
        self._agents = agents

    def __getitem__(self, index: tuple[int, int, int]) -> float:
        return self._agents[index[0] * WIDTH + index[2]].mind.watched[index[1]]


class Tables(Stage):
    """Holds one run's tables. Without modules they hold only its means, and no step is taken."""

    def __init__(
        self, setting: Setting, runs: Runs, places: list[Place], agents: list["BanditAgent"]
    ) -> None:
        super().__init__(setting, runs, new_arcs(0), _Watched(agents))
        self._places, self._agents = places, agents
        self.has_old_arcs = True  # the places' arcs have changed since the table was made

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_views"}

    @cached_property
    def _views(self) -> tuple[World, list[list[tuple[int, Any, Any]]]]:
        """Return the tables as views, and each moment's steps with their modules' states."""
        states = list(map(as_views, self.states))
        steps = [[(n, step, states[n]) for n, step in self.steps_at(each)] for each in MOMENTS]
        return as_views(self.world), steps

    def enter(self, t: int) -> list[int]:
        """Settle who is in each place in round t, and return the places that have newcomers."""
        self._prepare(t)
        self._take_steps(ENTRY, t)
        table, newcomers = self._views[0].agents, []
        for number, place in enumerate(self._places):
            place.is_present = table.present[number] = table.present[number] > place.is_removed
            if place.is_removed:
                table.born[number] = place.born
            elif table.born[number] == t > 1 and place.is_present:
                note_newcomer(table, number, self.setting.bandit.first_arms)
                newcomers.append(number)
        return newcomers

    def start(self, t: int) -> None:
        """Move the means for round t, and settle who plays in it, with what means and arms."""
        self._take_steps(START, t)
        self.before_choices(t)

    def before_choices(self, t: int) -> None:
        """Take the steps that come before choices in round t, and tell the places and minds."""
        table = self._views[0].agents
        for number in range(len(table.playing)):
            table.playing[number] = self._places[number].is_present
        self._take_steps(CHOICE, t)
        for number in range(len(table.playing)):
            self._places[number].is_playing = table.playing[number]
            self._agents[number].mind.arms = table.arms[number]
        self.share_means(t)

    def share_means(self, t: int) -> None:
        """Give each place its means and gaps, if they moved in round t."""
        table, means, *_ = self._views[0]
        rows: dict[int, tuple] = {}
        for place in self._places:
            row = table.row[place.number] if table.size else 0
            if means.moved[row] == t:
                if row not in rows:
                    rows[row] = self.means_of(row), self.world.means.gap[row].tolist()
                place.means, place.gaps = rows[row]

    def means_of(self, row: int) -> tuple[float, ...]:
        """Return a row of means. Row 0 is the run's."""
        return tuple(self.world.means.mean[row].tolist())

    def scheduled_means(self, setting: Setting, t: int) -> tuple[float, ...]:
        """Return the means that a setting's bandit has in round t of this run, by itself."""
        return tuple(means_in(t, setting, self.runs.start_keys, self.runs.keys)[0].tolist())

    def set_means(self, means: Sequence[float], t: int) -> None:
        """Put other means in place of the run's, in round t."""
        self.world.means.mean[0] = means
        note_moved(self._views[0].means, 0, t)

    def change_setting(self, setting: Setting) -> None:
        """Go on with another bandit. Only the modules that move the means start afresh."""
        states = dict(zip(map(type, self.setting.modules), self.states, strict=True))
        if not states:  # a setting without modules has no table of agents
            agents = Stage(setting, self.runs, self.world.arcs, None).world.agents
            self.world = self.world._replace(agents=agents)
        self.setting = setting
        self.states = [
            module.start(self.runs, self.world) if module.moves_means else states[type(module)]
            for module in setting.modules
        ]
        vars(self).pop("_views", None)

    def shown_to(self, place: Place, t: int) -> list[int]:
        """Let an agent look at its neighbours in round t, and return what its arcs then hold."""
        if self.has_old_arcs:
            self._prepare(t)
        table, _, arcs, *_ = self._views[0]
        for other in place.watching:
            table.action[other] = self._agents[other].action
        self._take_steps(SIGHT, t, (place.number,))
        own = range(arcs.first[place.number], arcs.first[place.number] + arcs.degree[place.number])
        return [arcs.held[arc] for arc in own if not self._places[arcs.watched[arc]].is_removed]

    def end(self, t: int) -> Iterable[tuple[int, list[int]]]:
        """End round t, and return each place whose arcs have moved, with whom it now watches."""
        if self.has_old_arcs:
            self._prepare(t)
        table, _, arcs, *_ = self._views[0]
        for number, place in enumerate(self._places):
            note_play(table, number, place.arm)
            table.loss[number], table.present[number] = place.loss, place.is_present
        self._take_steps(END, t)
        if arcs.moved[0] != t:
            return ()
        require(not any(set(place.weights) - {1} for place in self._places), NO_REWIRING)
        return self.changed_arcs()

    def changed_arcs(self) -> list[tuple[int, list[int]]]:
        """Return each place whose arcs are not those of the table, with whom it is to watch."""
        arcs, places, changed = self._views[0].arcs, self._places, []
        for place, first, degree in zip(places, arcs.first, arcs.degree, strict=False):
            row = [
                other
                for other in arcs.watched[first : first + degree]
                if not places[other].is_removed
            ]
            if tuple(row) != place.watching and not place.is_removed:
                changed.append((place.number, row))
        return changed

    def _prepare(self, t: int) -> None:
        """List the places' arcs afresh if need be, and let the modules get ready for round t."""
        is_listed = (
            self.has_old_arcs and self.setting.uses_arcs and not self.setting.has("lists_arcs")
        )
        if is_listed:
            self._list_arcs()
        if self.prepare(t, t) or is_listed:
            vars(self).pop("_views", None)
        self.has_old_arcs = False

    def _list_arcs(self) -> None:
        """Make the table of arcs from the places. An arc that stays keeps what it holds."""
        old = as_views(self.world.arcs)
        held = {
            (watcher, old.watched[arc]): old.held[arc]
            for watcher, degree in enumerate(old.degree)
            for arc in range(old.first[watcher], old.first[watcher] + degree)
        }
        pairs = [(place.number, other) for place in self._places for other in place.watching]
        arcs = new_arcs(len(self._places), *zip(*pairs, strict=True))
        arcs.held[:] = [held.get(pair, NO_ARM) for pair in pairs]
        self.world = self.world._replace(arcs=arcs)

    def _take_steps(self, moment: int, t: int, some: Sequence[int] = ()) -> None:
        """Take the modules' steps of one moment of round t, for some agents or else for all."""
        world, steps = self._views
        for module, step, state in steps[moment]:
            if isinstance(step, Rating):
                for pair in range(world.pairs.listed[0]):
                    ends = world.pairs.own[pair], world.pairs.other[pair]
                    minds = [self._agents[each].mind for each in ends]
                    world.pairs.worth[pair] = rate_pair(step, world, minds, pair, t)
                continue
            try:
                step.function(state, world, some or range(len(self._places)), t)
            except FloatingPointError:
                raise self.explain(module, t) from None
