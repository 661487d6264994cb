"""Chooses the engine for a condition, after trying out any hooks that a user wrote."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socialbandits.errors import InputError, require
from socialbandits.running.options import check_engine
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.rounds import evenly_spaced
from socialbandits.study.simulation.chunk import Engine, open_batch, play_chunk
from socialbandits.world.batch import Batch
from socialbandits.world.hooks import USE_THE_KEY

_REHEARSAL_DECISIONS = {"compiled": 5 * 10**6, "mesa": 1000}
_MEASURED_DECISIONS = {"compiled": 5 * 10**6, "mesa": 50_000}
_REHEARSAL_AGENTS = 8  # a smaller network is rehearsed in several runs
_CHECKS = 20  # in each of three series: the first rounds, then spaced by ratio, then evenly

_verdicts: WeakKeyDictionary[Condition, tuple[Engine, str | None]] = WeakKeyDictionary()


class Unrepeatable(InputError):
    """Raised when a user's hook plays the same run in two ways."""


def choose_engine(condition: Condition, asked: Any) -> tuple[Engine, str | None]:
    """Return the engine that will play a condition, and any notice about that choice.

    Raises `InputError` if the engine that was `asked` for cannot play it.
    """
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
    """Return "compiled" if the hooks compile and agree with Python, or else "mesa" and why."""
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
    """Return the runs and the number of rounds to try hooks on, always going past the opening."""
    setting, size = condition.setting, condition.size
    runs = max(1, min(size.runs, _REHEARSAL_AGENTS // setting.agents))
    affordable = _REHEARSAL_DECISIONS[engine] // (runs * setting.agents)
    return range(runs), min(size.rounds, max(affordable, setting.bandit.all_arms + 5))


def _rehearse(condition: Condition) -> str | None:
    """Play the first runs compiled, checking the hooks against Python often; return any notice."""
    runs, rounds = _rehearsal_size(condition, "compiled")
    bandit = condition.setting.bandit
    checked = {
        *range(1, 4),
        *range(bandit.first_arms + 1, bandit.first_arms + _CHECKS),
        *np.geomspace(1, rounds, _CHECKS).round().astype(int).tolist(),
        *evenly_spaced(rounds, _CHECKS).tolist(),
        *bandit.change_rounds,
    }
    batch, notice = open_batch(condition, runs, "compiled"), None
    for t in sorted(t for t in checked if t <= rounds):
        while batch.round < t - 1:
            _advance(batch, min(t - 1, batch.round + batch.longest_stretch))
        notice = batch.check_hooks() or notice
    return notice


def _advance(batch: Batch, last: int) -> None:
    """Play through round `last`. Raise `Disagreement` at a limit that only compiled code has."""
    from socialbandits.engine.hook_checks import Disagreement
    from socialbandits.jit.guards import CompiledLimit

    try:
        batch.advance(np.array([last]))
    except InputError as error:
        if isinstance(error.__context__, CompiledLimit):
            raise Disagreement(f"the engines may disagree where compiled {error}") from None
        raise


def _check_repeatable(condition: Condition) -> None:
    """Play the first rounds twice on Mesa, and raise `Unrepeatable` if they differ.

    Python lets a hook keep state or draw at random, and either shows in this way.
    """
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
    """Raise `Unrepeatable` if a subclass's hooks cannot be repeated on the plain model.

    Hooks that fail there may be meant to work only with the subclass.
    """
    try:
        _check_repeatable(replace(condition, model_class=None, agent_class=None))
    except Unrepeatable:
        raise
    except InputError:
        pass


def _first_rounds(condition: Condition) -> np.ndarray:
    """Play a few rounds on Mesa, and return all actions, rewards and arcs as one array."""
    runs, rounds = _rehearsal_size(condition, "mesa")
    batch, record = open_batch(condition, runs, "mesa"), []
    for t in range(1, rounds + 1):
        stretch = batch.advance(np.array([t]), history=True)
        record += [stretch.actions.ravel(), stretch.rewards.ravel()]
    return np.concatenate([*record, *batch.arcs()])
