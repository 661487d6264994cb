"""A study, checked and ready to run."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from socialbandits import __version__
from socialbandits.components import Component, Count, Whole
from socialbandits.errors import require, unknown
from socialbandits.fingerprints import fingerprint
from socialbandits.limits import check_limit
from socialbandits.rewiring import Blind
from socialbandits.setting import Setting, checked_seed


@dataclass(frozen=True)
class Size(Component):
    rounds: Count = 1000
    runs: Count = 100
    seed: Whole = 0

    def validate(self) -> None:
        check_limit("rounds", self.rounds)
        check_limit("runs", self.runs)
        checked_seed(self.seed)


@dataclass(frozen=True)
class FigureStyle(Component):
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

    def __post_init__(self) -> None:
        self.setting.check_rounds(self.size.rounds)

    @property
    def label(self) -> str:
        values = ", ".join(f"{key} = {value}" for key, value in self.swept.items())
        return f"{self.name} ({values})" if values else self.name

    @property
    def decisions_per_run(self) -> int:
        return self.setting.agents * self.size.rounds

    @cached_property
    def identity(self) -> str:
        """Two conditions have the same identity only if every run of theirs is the same."""
        return fingerprint(
            __version__,
            (self.size.rounds, self.size.seed, self.model_class, self.agent_class),
            self.setting.content(),
        )


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    title: str
    conditions: tuple[Condition, ...]
    table: Any  # gives the resolved scenario; a function, since a large graph is slow to list
    style: FigureStyle = field(default_factory=FigureStyle)

    def baseline_of(self, point: int) -> int | None:
        """The first condition, or the one named, at the same swept values.

        The points of that condition itself are compared with its first point.
        """
        condition = self.conditions[point]
        name = condition.baseline or self.conditions[0].name
        if name not in self._points:
            raise unknown("baseline", name, self._points)
        points = self._points[name]
        if name != condition.name:
            points = [
                other
                for other in points
                if all(
                    condition.swept.get(key, value) == value
                    for key, value in self.conditions[other].swept.items()
                )
            ]
        return None if not points or points[0] == point else points[0]

    def null_of(self, point: int) -> int | None:
        """The same condition with blind swaps, if this one rewires by some other rule."""
        null = null_model(self.conditions[point])
        return None if null is None else self._by_identity.get(null.identity)

    @cached_property
    def _points(self) -> dict[str, list[int]]:
        points: dict[str, list[int]] = {}
        for point, condition in enumerate(self.conditions):
            points.setdefault(condition.name, []).append(point)
        return points

    @cached_property
    def _by_identity(self) -> dict[str, int]:
        return {condition.identity: point for point, condition in enumerate(self.conditions)}


def null_model(condition: Condition) -> Condition | None:
    rewiring = condition.setting.rewiring
    if rewiring is None or isinstance(rewiring.rule, Blind):
        return None
    setting = replace(condition.setting, rewiring=replace(rewiring, rule="random"))
    return replace(condition, name=f"{condition.name}, null model", setting=setting)


def new_study(
    name: str, title: str, conditions: list[Condition], table: Any, **options: Any
) -> Study:
    """Adds the null model of any rewiring rule that lacks one."""
    conditions = list(conditions)
    if nulls := [null for null in map(null_model, conditions) if null]:
        present = {condition.identity for condition in conditions}
        for null in nulls:
            if null.identity not in present:
                present.add(null.identity)
                conditions.append(null)
    labels = set()
    for condition in conditions:
        require(
            condition.label not in labels,
            f'two conditions are named "{condition.label}"; rename one',
        )
        labels.add(condition.label)
    study = Study(name, title, tuple(conditions), table, **options)
    for point in range(len(conditions)):
        study.baseline_of(point)
    return study
