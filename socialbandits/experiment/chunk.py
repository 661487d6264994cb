"""A chunk: some runs of one condition, played and reduced to plain arrays."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from socialbandits.experiment import portrait
from socialbandits.experiment.adoption import AdoptionMeter
from socialbandits.experiment.emergence import EmergenceMeter
from socialbandits.experiment.ledger import Ledger, Meter
from socialbandits.experiment.regret import RegretMeter, curve_rounds
from socialbandits.scenario.study import Condition

Engine = Literal["compiled", "mesa"]
Chunk = dict[str, np.ndarray]
OnPlayed = Callable[[int], None]

_BATCH_AGENTS = 1536  # with ten arms, a batch then fits a core's second-level cache
_BATCH_DECISIONS = 10**6  # short runs come in larger batches, to be worth setting up
_STRETCH_DECISIONS = {"compiled": 5 * 10**7, "mesa": 10**5}  # between checks for Ctrl-C
_STRETCH_CELLS = 2 * 10**6  # what one stretch may write down


def runs_per_batch(condition: Condition, engine: Engine) -> int:
    setting = condition.setting
    agents = min(16 * _BATCH_AGENTS, max(_BATCH_AGENTS, _BATCH_DECISIONS // condition.size.rounds))
    fit = min(
        (agents if engine == "compiled" else 64) // setting.agents, 5e7 // setting.bytes_per_run
    )
    return max(1, int(fit))


def open_ledger(condition: Condition, runs: range, engine: Engine, threads: int = 1) -> Ledger:
    setting, seed = condition.setting, condition.size.seed
    drawn = setting.draw(seed, runs)
    if engine == "compiled":
        from socialbandits.engine.batch import CompiledBatch

        return Ledger(setting, drawn, CompiledBatch(setting, drawn, threads))
    from socialbandits.model.batch import MesaBatch, build_model

    classes = condition.model_class, condition.agent_class
    models = [build_model(setting, seed, run, *classes) for run in runs]
    return Ledger(setting, drawn, MesaBatch(setting, drawn, models))


def play_chunk(
    condition: Condition,
    runs: range,
    engine: Engine,
    threads: int = 1,
    on_played: OnPlayed | None = None,
) -> Chunk:
    step, parts = runs_per_batch(condition, engine), []
    for start in range(0, len(runs), step):
        batch = runs[start : start + step]
        ledger = open_ledger(condition, batch, engine, threads)
        meters = [meter(ledger, condition.size.rounds) for meter in _meters(ledger, batch)]
        parts.append(measure(ledger, meters, engine, on_played))
    return {
        name: _joined(name, [part[name] for part in parts if name in part]) for name in parts[0]
    }


def _meters(ledger: Ledger, runs: range) -> Iterator[type[Meter]]:
    graph = ledger.runs.graphs[0]
    yield RegretMeter
    if graph.agents > 1:
        yield EmergenceMeter
    if ledger.setting.bandit.new_arm:
        yield AdoptionMeter
    drawable = 1 < graph.agents <= portrait.MOST_AGENTS and graph.edges <= portrait.MOST_EDGES
    if 0 in runs and drawable:
        yield portrait.PortraitMeter


def _joined(name: str, parts: list[np.ndarray]) -> np.ndarray:
    return np.sum(parts, axis=0) if name == "curve" else np.concatenate(parts)


def measure(
    ledger: Ledger, meters: list[Meter], engine: Engine, on_played: OnPlayed | None = None
) -> Chunk:
    """Play all rounds in stretches, showing each to the meters."""
    rounds, agents = meters[0].rounds, ledger.runs.membership.size
    curve = curve_rounds(rounds)
    stops = {rounds, *(turn - 1 for turn in ledger.setting.bandit.turning_points)}
    most_marks = max(1, _STRETCH_CELLS // ledger.group_plays.size)
    for stop in sorted(stops.union(*(meter.stops for meter in meters))):
        while (done := ledger.round) < stop:
            history = any(meter.wants_history() for meter in meters)
            budget = min(_STRETCH_DECISIONS[engine], _STRETCH_CELLS if history else 2**62)
            until = min(stop, done + max(1, min(budget // agents, _STRETCH_CELLS // 128)))
            marks = np.append(curve[(curve > done) & (curve < until)], until)[:most_marks]
            stretch = ledger.advance(int(marks[-1]), marks, history)
            for meter in meters:
                meter.see(stretch, marks)
            if on_played:
                on_played((ledger.round - done) * agents)
    return {name: values for meter in meters for name, values in meter.results().items()}
