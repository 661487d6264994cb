"""Which engine plays a condition. A user's hooks are rehearsed before any study relies on them."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socialbandits.errors import InputError, require
from socialbandits.scenario.study import Condition
from socialbandits.stats.rounds import evenly_spaced
from socialbandits.study.measures.outcome import Chunk
from socialbandits.study.simulation.chunk import Engine, open_batch, play_chunk
from socialbandits.world.batch import Batch
from socialbandits.world.hooks import USE_THE_KEY

_REHEARSAL_DECISIONS = {"compiled": 5 * 10**6, "mesa": 1000}
_MEASURED_DECISIONS = {"compiled": 5 * 10**6, "mesa": 50_000}
_REHEARSAL_AGENTS = 8  # a smaller network is rehearsed in several runs
_CHECKS = 20  # in each of three series: the first rounds, then spaced by ratio, then evenly

_verdicts: WeakKeyDictionary[Condition, tuple[Engine, str | None]] = WeakKeyDictionary()


class Unrepeatable(InputError):
    """A hook plays the same run in two ways."""


def check_engine(engine: Any) -> None:
    require(engine in (None, "compiled", "mesa"), f'engine is "{engine}"; use compiled or mesa')


def choose_engine(condition: Condition, asked: Any) -> tuple[Engine, str | None]:
    """The engine, and a notice if there is something to say about it."""
    check_engine(asked)
    if subclass := condition.subclass:
        require(
            asked != "compiled",
            f"{subclass.__name__} is a Mesa class, which the compiled engine cannot run; "
            "leave engine out, or write the behaviour as a Policy",
        )
        _check_hooks_alone(condition)
        return "mesa", None
    if asked == "mesa":
        _check_repeatable(condition)
        return "mesa", None
    if condition not in _verdicts:
        _verdicts[condition] = _try_compiled(condition)
    engine, reason = _verdicts[condition]
    if engine == "compiled":
        return engine, reason
    require(asked != "compiled", f"{reason}; leave engine out to run it on Mesa")
    return engine, f"{reason}. It runs on the much slower Mesa engine"


def _try_compiled(condition: Condition) -> tuple[Engine, str | None]:
    from socialbandits.engine.hook_checks import Disagreement
    from socialbandits.engine.hooks import NotCompilable, compiled_hooks

    try:
        notices = [each.notice for each in compiled_hooks(condition.setting)]
        notices.append(_rehearse(condition) if condition.setting.users_parts else None)
        return "compiled", "; ".join(dict.fromkeys(filter(None, notices))) or None
    except (NotCompilable, Disagreement) as reason:
        try:
            _check_repeatable(condition)
        except Unrepeatable:
            raise
        except InputError as error:
            raise InputError(f"{reason}. On Mesa, {error}") from error.__cause__
        return "mesa", str(reason)


def rehearse_measures(condition: Condition, engine: Engine) -> Chunk:
    """Return a user's measures of the first runs, or nothing unless those are quick to play."""
    runs = min(2, condition.size.runs, _MEASURED_DECISIONS[engine] // condition.decisions_per_run)
    return play_chunk(condition, range(runs), engine) if condition.measures and runs else {}


def _rehearsal_size(condition: Condition, engine: Engine) -> tuple[range, int]:
    """Runs and rounds. Even on a large network the hooks get to decide, after the opening."""
    setting, size = condition.setting, condition.size
    runs = max(1, min(size.runs, _REHEARSAL_AGENTS // setting.agents))
    affordable = _REHEARSAL_DECISIONS[engine] // (runs * setting.agents)
    return range(runs), min(size.rounds, max(affordable, setting.bandit.all_arms + 5))


def _rehearse(condition: Condition) -> str | None:
    """Plays the first runs compiled, and stops often to check the hooks against their Python."""
    runs, rounds = _rehearsal_size(condition, "compiled")
    bandit = condition.setting.bandit
    checked = {
        *range(1, 4),
        *range(bandit.first_arms + 1, bandit.first_arms + _CHECKS),
        *np.geomspace(1, rounds, _CHECKS).round().astype(int).tolist(),
        *evenly_spaced(rounds, _CHECKS).tolist(),
        *bandit.turning_points,
    }
    batch, notice = open_batch(condition, runs, "compiled"), None
    for t in sorted(t for t in checked if t <= rounds):
        while batch.round < t - 1:
            _advance(batch, min(t - 1, batch.round + batch.longest_stretch))
        notice = batch.check_hooks() or notice
    return notice


def _advance(batch: Batch, last: int) -> None:
    """Where a guard stops compiled code, Mesa may still play."""
    from socialbandits.engine.hook_checks import Disagreement
    from socialbandits.jit.guards import CompiledLimit

    try:
        batch.advance(np.array([last]))
    except InputError as error:
        if isinstance(error.__context__, CompiledLimit):
            raise Disagreement(f"the engines may disagree where compiled {error}") from None
        raise


def _check_repeatable(condition: Condition) -> None:
    """Python lets a hook keep state or draw at random. Either shows when a run is played twice."""
    if not condition.setting.users_parts:
        return
    first, second = _first_rounds(condition), _first_rounds(condition)
    if not np.array_equal(first, second):
        names = {f'{x.role} "{x.kind}"' for x in condition.setting.users_parts}
        raise Unrepeatable(
            f"{' or '.join(sorted(names))} plays the same run differently the second time, so no "
            f"seed could repeat it. To draw at random, {USE_THE_KEY}; to keep state, use `memory`, "
            "since all agents and runs share self"
        )


def _check_hooks_alone(condition: Condition) -> None:
    """On the plain model. Hooks that fail there may be meant to work only with the subclass."""
    try:
        _check_repeatable(replace(condition, model_class=None, agent_class=None))
    except Unrepeatable:
        raise
    except InputError:
        pass


def _first_rounds(condition: Condition) -> np.ndarray:
    runs, rounds = _rehearsal_size(condition, "mesa")
    batch, record = open_batch(condition, runs, "mesa"), []
    for t in range(1, rounds + 1):
        stretch = batch.advance(np.array([t]), history=True)
        record += [stretch.actions.ravel(), stretch.rewards.ravel()]
    return np.concatenate([*record, *batch.arcs()])
