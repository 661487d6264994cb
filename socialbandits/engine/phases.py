"""The parts of a round that only some studies have. Each is compiled when one first needs it.

A phase is a function of (state, log, tile, t). Those that follow a whole round ignore the tile.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from socialbandits.engine.acting import add_losses, reveal_new_arm, write_history
from socialbandits.engine.cliques import count_clique_moves, set_watched_in_clique
from socialbandits.engine.imperfect_observation import observe_imperfectly
from socialbandits.engine.kernel import play
from socialbandits.engine.observing import spread_rewards
from socialbandits.engine.regret import restart_regret
from socialbandits.engine.rewiring import count_followers, rewire
from socialbandits.engine.state import NEVER, Log, Phases, ThreadState
from socialbandits.jit.compiler import compile_call
from socialbandits.jit.hook_pointers import address_of
from socialbandits.jit.state_pointers import StatePointer

_compiled: dict[tuple, Any] = {}


def kernel_for(state: StatePointer, log: StatePointer) -> Callable[[int, int], None]:
    """Return the compiled round for one thread, as a function of the first half and the stop."""
    pointers = state, log, StatePointer(_phases(state.values, log.values, (state, log)))
    return partial(_compile(play, pointers).entry_point, *pointers)


def _phases(state: ThreadState, log: Log, example: tuple[StatePointer, StatePointer]) -> Phases:
    """Compile the phases that this study needs, and return their addresses."""

    def addresses(*phases: tuple[Callable, Any]) -> np.ndarray:
        """Return the addresses of the phases whose condition is true."""
        used = [_compile(phase, example) for phase, is_used in phases if is_used]
        return np.array(list(map(address_of, used)), np.int64)

    by_totals = len(state.tally.clique_now)
    return Phases(
        before_tile=addresses(
            (set_watched_in_clique, by_totals),
            (reveal_new_arm, state.tiling.launch != NEVER),
        ),
        after_tile=addresses(
            (add_losses, log.drifts),
            (write_history, len(log.actions)),
        ),
        after_round=addresses(
            (count_clique_moves, by_totals),
            (observe_imperfectly, len(state.observation.past)),
            (spread_rewards, len(state.recent.reward)),
            (rewire, len(state.rewiring.key)),
            (count_followers, len(state.rewiring.key)),
            (restart_regret, log.drifts and state.thread == 0),
        ),
    )


def _compile(function: Callable, pointers: tuple[StatePointer, ...]) -> Any:
    """Return a function compiled for these pointers and two whole numbers.

    It is kept here, since taking a fingerprint is too slow to repeat.
    """
    key = (function, *(pointer._numba_type_ for pointer in pointers))
    if key not in _compiled:
        _compiled[key] = compile_call(function, (*pointers, 0, 0))
    return _compiled[key]
