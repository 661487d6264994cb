"""Compiles the steps of a setting's modules, and takes them from within the kernel."""

from typing import Any

import numpy as np

from socialbandits.engine.acting import run_pass
from socialbandits.engine.state import MAIN, Steps, ThreadState
from socialbandits.jit.compiler import compile_once
from socialbandits.jit.hook_pointers import address_of, call_at
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.module import MOMENTS, Rating
from socialbandits.world.stage import Stage


def take_steps(state: ThreadState, moment: int, agents: np.ndarray, t: int) -> None:
    """Take the modules' steps of one moment of round t, for some agents."""
    steps, status, zero = state.steps, state.scratch.status, np.int64(0)
    for step in range(steps.first[moment], steps.first[moment + 1]):
        if steps.address[step]:
            status[0], status[1] = t, -1 - steps.module[step]
            call_at(steps.address[step], (steps.own[step], state.world, agents, t))  # type: ignore[call-arg]
        else:
            pairs = state.world.pairs.listed[0]
            run_pass(state, MAIN, (steps.own[step], zero, zero, pairs, zero, t))


def compiled_steps(stage: Stage) -> tuple[Steps, list[StatePointer]]:
    """Return the table of a stage's steps, and the pointers that must outlive it."""
    pointers, hooked = list(map(StatePointer, stage.states)), stage.setting.hooked
    others = (StatePointer(stage.world), np.empty(0, np.uint32), 0) if pointers else ()
    first, rows = [0], []
    for moment in MOMENTS:
        for place, step in stage.steps_at(moment):
            if isinstance(step, Rating):
                rows.append((place, 0, _place_among(hooked, step.part)))
            else:
                code = compile_once(step.function, (pointers[place], *others))
                rows.append((place, address_of(code), pointers[place].address))
        first.append(len(rows))
    return Steps(np.array(first), *np.array(rows, np.int64).reshape(-1, 3).T.copy()), pointers


def _place_among(parts: list[Any], part: Any) -> int:
    """Return the row of `Hooks` that holds a module's part."""
    return next(row for row, each in enumerate(parts) if each is part)
