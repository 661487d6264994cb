"""`Study` and its `Condition`s: a scenario, checked and ready to run."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import isfunction, unwrap
from string import digits
from typing import Any, Literal, cast

from socialbandits import __version__
from socialbandits.core.components import Component, Count, Whole
from socialbandits.core.fingerprints import Unidentifiable, fingerprint, texts_in
from socialbandits.core.graph import Graph
from socialbandits.core.introspection import is_library, is_ours
from socialbandits.core.limits import check_limit
from socialbandits.core.randomness import run_key
from socialbandits.errors import located, require, unknown
from socialbandits.scenario.building import Saving, as_table
from socialbandits.world.hooks import outside_input_of
from socialbandits.world.module import NullModel
from socialbandits.world.setting import Setting, checked_seed


@dataclass(frozen=True)
class Size(Component):
    """How many rounds and runs a condition plays, and from which seed."""

    rounds: Count = 1000
    runs: Count = 100
    seed: Whole = 0

    def validate(self) -> None:
        """Raise `InputError` if the rounds, the runs or the seed are past their limits."""
        check_limit("rounds", self.rounds)
        check_limit("runs", self.runs)
        checked_seed(self.seed)


@dataclass(frozen=True)
class FigureStyle(Component):
    """The options of a scenario's `[figure]` table, for the figure of regret."""

    role = "figure"
    band: Literal["interval", "sd"] = "interval"
    panels: bool = False
    bound: bool = False


@dataclass(frozen=True, eq=False)
class Condition:
    """One setting at one point of the sweep."""

    name: str
    setting: Setting
    size: Size
    swept: dict[str, Any] = field(default_factory=dict)
    baseline: str | None = None
    model_class: type | None = None
    agent_class: type | None = None
    measures: dict[str, Callable] = field(default_factory=dict)  # a user's own
    # If a sweep is a list: the scenario's points at which the condition comes out as this one.
    listed: tuple[int, ...] = ()
    worlds: int = 1  # so many runs in a row share a start
    is_added_null: bool = False  # the null model of another, which the scenario does not list

    def __post_init__(self) -> None:
        """Raise `InputError` unless the setting can be played for so many rounds."""
        self.setting.check_rounds(self.size.rounds)

    @property
    def label(self) -> str:
        """Return the condition's name with its swept values, which is unique in a study."""
        return label_of(self.name, self.swept)

    @property
    def decisions_per_run(self) -> int:
        """Return how many choices one run takes: agents times rounds."""
        return self.setting.agents * self.size.rounds

    @property
    def null_keys(self) -> NullModel | None:
        """Return the keys that turn it into its null model, if it has one."""
        found = (module.null_model(self.size.rounds) for module in self.setting.modules)
        return next(filter(None, found), None)

    @cached_property
    def graph(self) -> Graph:
        """Return a graph that stands for its runs'. Contacts link all who meet in run 0."""
        if schedule := self.setting.network.schedule:
            return schedule.graph_until(self.size.rounds, run_key(self.size.seed, 0))
        return self.setting.network.sample

    @property
    def subclass(self) -> type | None:
        """Return the user's Mesa model class, or else their agent class, or None."""
        return self.model_class or self.agent_class

    @property
    def has_own_code(self) -> bool:
        """Return whether a Mesa subclass adds anything that runs."""
        given = [each for each in (self.model_class, self.agent_class) if each]
        own = [
            base
            for each in given
            for base in each.__mro__
            if not (is_ours(base) or is_library(base))
        ]
        members = [member for base in own for member in vars(base).values()]
        return any(
            isinstance(member, type | property)
            or (isfunction(member) and not is_ours(unwrap(member)))
            for member in members
        )

    @property
    def code_sees_graph(self) -> bool:
        """Return whether a user's code can get at node attributes. Hooks get only traits."""
        texts, is_whole = self._texts
        return bool(self.subclass) or not is_whole or bool({"to_networkx", "networks"} & texts)

    @cached_property
    def attributes(self) -> set[str]:
        """Return the names of the node attributes that its runs can use.

        Code that sees the graph can use each one whose name it holds, if only as in f"wave{n}".
        """
        named, texts = self.setting.attributes, self._texts[0]
        present = self.setting.network.sample.attributes if self.code_sees_graph else ()
        return named | {x for x in present if {x, str(x).rstrip(digits)} & texts}

    @cached_property
    def _texts(self) -> tuple[set[str], bool]:
        """Return the names and strings in the user's code, and whether all of it could be seen."""
        return texts_in(self.measures, self.model_class, self.agent_class)

    @property
    def identity(self) -> str:
        """Return a fingerprint that two conditions share only if all their runs are the same."""
        return self._identified[0]

    @property
    def work(self) -> tuple[str, int]:
        """Return a key that is the same for conditions that play the same runs, and as many."""
        return self.identity, self.size.runs

    @property
    def why_unique(self) -> str | None:
        """Return what kept it from being fingerprinted, so that it matches no other, or None."""
        return self._identified[1]

    @cached_property
    def _identified(self) -> tuple[str, str | None]:
        """Return its fingerprint and None; or a random token, and why it has no fingerprint."""
        how = self.size.rounds, self.size.seed, self.worlds, self.model_class, self.agent_class
        try:
            for function in self.measures.values():
                if source := outside_input_of(function):
                    raise Unidentifiable(source)
            content = self.setting.content()
            network = self.setting.network
            # Nothing is withheld from a Mesa subclass, so it may use any attribute.
            used = network.sample.attributes if self.subclass else self.attributes
            if digests := network.digests_of(used):
                content.append(digests)
            return fingerprint(__version__, how, content, self.measures), None
        except Unidentifiable as obstacle:
            return secrets.token_hex(12), str(obstacle)


@dataclass(frozen=True, eq=False)
class Study:
    """The conditions that a scenario expands to, and how they are compared and reported."""

    name: str
    title: str
    conditions: tuple[Condition, ...]
    # Gives the resolved scenario. It is a function, since a large graph is slow to list.
    table: Callable[[Saving], dict[str, Any]] = lambda _: {}
    style: FigureStyle = field(default_factory=FigureStyle)
    nulls: dict[int, int] = field(default_factory=dict)  # each point's null model, if it has one
    notices: tuple[str, ...] = ()
    moot_notices: tuple[str, ...] = ()  # of its conditions, which it has allowed for
    lead: tuple[str, ...] = ()  # the measures that its report opens on
    written: tuple[Condition, ...] = ()  # all that `table` gives, where only some are played

    def baseline_of(self, point: int) -> int | None:
        """Return the point that a point is compared with, or None if there is none.

        That is the first condition, or the one named as its baseline, at the same swept values.

        The points of that condition itself are compared with its first point.
        """
        condition = self.conditions[point]
        name = condition.baseline or self.conditions[0].name
        if name not in self._points:
            raise unknown("baseline", name, self._points)
        points = self._points[name]
        if name != condition.name:
            swept = {other: self.conditions[other].swept for other in points}
            points = [
                other
                for other in points
                if all(condition.swept.get(key, at) == at for key, at in swept[other].items())
                and min(condition.listed, default=0) in (self.conditions[other].listed or (0,))
            ]
            # A kind that lacks a key fits any value of it, but not as well as one that has it.
            keys = condition.swept.keys()
            points.sort(
                key=lambda at: (-len(swept[at].keys() & keys), not swept[at].keys() <= keys)
            )
        return None if not points or points[0] == point else points[0]

    def only(self, point: int) -> "Study":
        """Return the study of one point, whose folder keeps no other's files and no measure's."""
        given = listed = self.conditions[point]
        if given.is_added_null:  # the scenario lists only the condition for which it was added
            listed = self.conditions[next(x for x, null in self.nulls.items() if null == point)]
        kept = (replace(given, measures={}),)

        def table(saving: Saving) -> dict[str, Any]:
            found = self.table(saving._replace(only=listed))
            if given is listed:
                return found
            (own,) = found["condition"]
            part, keys = cast(NullModel, listed.null_keys)
            null = own | {"name": given.label, part: as_table(part, own[part]) | keys}
            return found | {"title": given.label, "condition": [null]}

        return Study(self.name, given.label, kept, table, written=(replace(listed, measures={}),))

    def are_comparable(self, point: int, other: int) -> bool:
        """Return whether two points play as many rounds. Measures are taken at the last."""
        return self.conditions[point].size.rounds == self.conditions[other].size.rounds

    @cached_property
    def _points(self) -> dict[str, list[int]]:
        """Return the points of each condition, by its name."""
        points: dict[str, list[int]] = {}
        for point, condition in enumerate(self.conditions):
            points.setdefault(condition.name, []).append(point)
        return points


def label_of(name: str, swept: Mapping[str, Any]) -> str:
    """Return a condition's name, followed by any swept values."""
    values = ", ".join(f"{key} = {value}" for key, value in swept.items())
    return f"{name} ({values})" if values else name


def checked_as_new(study: Study) -> Study:
    """Return the study, or raise `InputError` if a module would make it pointless.

    Only new studies are checked so, since a stored one must still play.
    """
    for condition in study.conditions:
        with located(f'condition "{condition.label}"'):
            for module in condition.setting.modules:
                module.check_study(condition.size.rounds)
    return study


def null_model(condition: Condition) -> Condition | None:
    """Return the condition with random rewiring or shuffled contacts; None if it has neither."""
    if not (null := condition.null_keys):
        return None
    changed = getattr(condition.setting, null.part)._with(**null.keys)
    setting = replace(condition.setting, **{null.part: changed})
    name = f"{condition.name}, null model"
    return replace(condition, name=name, setting=setting, is_added_null=True)


def new_study(
    name: str, title: str, conditions: list[Condition], table: Any, **options: Any
) -> Study:
    """Return a study of these conditions, adding any null model that it lacks."""
    conditions = list(conditions)
    null_models = {
        point: null for point, each in enumerate(conditions) if (null := null_model(each))
    }
    nulls = {}
    if null_models:
        points = {each.work: point for point, each in enumerate(conditions)}
        for point, null in null_models.items():
            if null.work not in points:
                points[null.work] = len(conditions)
                conditions.append(null)
            nulls[point] = points[null.work]
    labels = set()
    for condition in conditions:
        require(
            condition.label not in labels,
            f'two conditions are named "{condition.label}"; rename one',
        )
        labels.add(condition.label)
    whole = tuple(conditions)
    study = Study(name, title, whole, table, nulls=nulls, written=whole, **options)
    for point in range(len(conditions)):
        study.baseline_of(point)
    return study
