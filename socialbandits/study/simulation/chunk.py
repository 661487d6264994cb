"""A chunk: some runs of one condition, played and reduced to plain arrays."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from socialbandits.core.threads import check_not_halted
from socialbandits.errors import InputError
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.rounds import SNAPSHOTS, curve_rounds
from socialbandits.study.measures import all_measures
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.outcome import joined
from socialbandits.study.measures.plays import BYTES_PER_PLAY
from socialbandits.world.batch import STRETCH_CELLS, Batch
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting

Engine = Literal["compiled", "mesa"]
OnPlayed = Callable[[int], None]

_BATCH_AGENTS = 1536  # with ten arms, a batch then fits a core's second-level cache
_BATCH_DECISIONS = 10**6  # short runs come in larger batches, to be worth setting up
_STRETCH_DECISIONS = {"compiled": 5 * 10**7, "mesa": 10**5}  # between reports of progress


def decision_cost(setting: Setting) -> int:
    """Return about how many decisions among ten arms one of a setting's decisions costs."""
    return max(1, setting.bandit.all_arms // 10)


def bytes_per_run(condition: Condition) -> float:
    """Return the memory that one run takes while it is played.

    A user's measures are shown every play of a run, any means that wander, and any arcs that move.

    Of a new arm's plays, one bit is kept.
    """
    setting = condition.setting
    in_a_round = BYTES_PER_PLAY * setting.agents + 8 * setting.bandit.all_arms * setting.has(
        "moves_means"
    )
    rounds = condition.size.rounds
    of_new_arm = condition.decisions_per_run / 8 if setting.bandit.new_arm else 0
    recorded: float = in_a_round * rounds
    if setting.arcs_move_every:
        recorded += 16 * SNAPSHOTS * (setting.network.size()[1] + setting.most_grown(rounds))
    return setting.bytes_after(rounds) + of_new_arm + (recorded if condition.measures else 0)


def runs_per_batch(condition: Condition, engine: Engine) -> int:
    """Return how many runs of a condition are played side by side."""
    setting = condition.setting
    agents = min(16 * _BATCH_AGENTS, max(_BATCH_AGENTS, _BATCH_DECISIONS // condition.size.rounds))
    fit = min(
        (agents if engine == "compiled" else 64) // setting.agents, 5e7 // bytes_per_run(condition)
    )
    return max(1, int(fit))


def open_batch(condition: Condition, runs: range, engine: Engine, threads: int = 1) -> Batch:
    """Set up some runs of a condition on an engine, ready for round 1."""
    drawn = condition.setting.draw(condition.size.seed, runs, condition.worlds)
    batch = _batch_of(condition, drawn, engine, threads)
    batch.runs = condition.setting.over(condition.size.rounds, drawn)
    return batch


def _batch_of(condition: Condition, drawn: Runs, engine: Engine, threads: int) -> Batch:
    """Return an engine's batch of some runs."""
    setting, seed = condition.setting, condition.size.seed
    if engine == "compiled":
        from socialbandits.engine.batch import CompiledBatch

        return CompiledBatch(setting, drawn, threads)
    from socialbandits.model.batch import MesaBatch, build_model
    from socialbandits.model.subclasses import SubclassBatch

    classes = condition.model_class, condition.agent_class
    places = (divmod(run, condition.worlds) for run in drawn.numbers)
    models = [build_model(setting, seed, start, *classes, world) for start, world in places]
    return (SubclassBatch if condition.subclass else MesaBatch)(setting, drawn, models)


def measures_for(condition: Condition, batch: Batch) -> list[Measure]:
    """Return a new object of each measure that applies to a condition, to watch a batch."""
    return [each(batch, condition) for each in all_measures() if each.applies_to(condition)]


def play_chunk(
    condition: Condition,
    runs: range,
    engine: Engine,
    threads: int = 1,
    on_played: OnPlayed | None = None,
) -> Chunk:
    """Play some runs of a condition, and return what the measures found in them."""
    step, parts = runs_per_batch(condition, engine), []
    for start in range(0, len(runs), step):
        batch = open_batch(condition, runs[start : start + step], engine, threads)
        parts.append(play_out(batch, measures_for(condition, batch), engine, on_played))
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: joined(name, [part[name] for part in parts if name in part]) for name in names}


def _check_hooks(batch: Batch) -> None:
    """Raise `InputError` if compiled hooks and their Python differ in the batch's state."""
    try:
        batch.check_hooks()
    except InputError as error:
        raise InputError(
            f"{error}. Mend the hook, or run it with the engine mesa and a new result folder"
        ) from None


def play_out(
    batch: Batch,
    measures: list[Measure],
    engine: Engine,
    on_played: OnPlayed | None = None,
    checked: bool = True,
) -> Chunk:
    """Play a batch to its last round, and return the measures' results."""
    play_until(batch, measures, engine, measures[0].rounds, on_played, checked)
    return {name: values for measure in measures for name, values in measure.results().items()}


def play_until(
    batch: Batch,
    measures: list[Measure],
    engine: Engine,
    last: int,
    on_played: OnPlayed | None = None,
    checked: bool = False,
) -> None:
    """Play on through round `last` in stretches, showing each to the measures.

    A rehearsal sees only run 0, so if `checked`, every batch checks a user's hooks now and then.
    """
    agents, curve = batch.runs.membership.size, curve_rounds(measures[0].rounds)
    stops = {last}.union(*(measure.stops for measure in measures))
    most_decisions = _STRETCH_DECISIONS[engine] // decision_cost(batch.setting)
    next_check = 1
    for stop in sorted(stop for stop in stops if stop <= last):
        while (done := batch.round) < stop:
            check_not_halted()
            if checked and done >= next_check:
                _check_hooks(batch)
                next_check = 2 * done
            history = any(measure.wants_history() for measure in measures)
            budget = min(most_decisions, STRETCH_CELLS if history else 2**62)
            until = min(stop, done + max(1, min(budget // agents, batch.longest_stretch)))
            checkpoints = np.append(curve[(curve > done) & (curve < until)], until)
            stretch = batch.advance(checkpoints, history)
            for measure in measures:
                measure.see(stretch)
            if on_played:
                on_played((batch.round - done) * agents)
