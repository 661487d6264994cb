"""The parts of a round that only some studies have. Each is compiled when one first needs it.

A phase is a function of (state, log, tile, t). Those that serve a whole round ignore the tile.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from socialbandits.engine.acting import choose_with_beginners
from socialbandits.engine.arcs import count_along_arcs, count_neighbours, follow_arcs
from socialbandits.engine.cliques import count_the_clique, watch_the_clique
from socialbandits.engine.history import write_means, write_plays
from socialbandits.engine.kernel import play
from socialbandits.engine.most_played import recount_most_played
from socialbandits.engine.observing import spread_rewards
from socialbandits.engine.regret import book_plays, note_losses, record_by_play
from socialbandits.engine.state import Log, Phases, ThreadState
from socialbandits.engine.tables import (
    before_choice,
    end_round,
    go_by_seen,
    note_plays,
    start_round,
)
from socialbandits.jit.compiler import compile_once
from socialbandits.jit.hook_pointers import address_of
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.module import CHOICE, END, ENTRY, SIGHT, START


def kernel_for(state: StatePointer, log: StatePointer) -> Callable[[int, int], None]:
    """Return the compiled round for one thread, as a function of the first part and the stop."""
    pointers = state, log, StatePointer(_phases(state.values, log.values, (state, log, 0, 0)))
    return partial(compile_once(play, (*pointers, 0, 0)).entry_point, *pointers)


def _phases(state: ThreadState, log: Log, example: tuple) -> Phases:
    """Compile the phases that this study needs, and return their addresses."""

    def addresses(*phases: tuple[Callable, Any]) -> np.ndarray:
        """Return the addresses of the phases whose condition is true."""
        used = [compile_once(phase, example) for phase, is_used in phases if is_used]
        return np.array(list(map(address_of, used)), np.int64)

    ways, steps_at = state.ways, np.diff(state.steps.first)
    by_totals = len(state.tally.clique_wins)
    return Phases(
        opening=addresses(
            (start_round, steps_at[ENTRY] or steps_at[START]), (write_means, len(log.means))
        ),
        before_tile=addresses(
            (watch_the_clique, by_totals),
            (before_choice, ways.own_clocks or steps_at[CHOICE]),
            (go_by_seen, ways.counts_seen),
            (recount_most_played, ways.means_move),
            (choose_with_beginners, ways.own_clocks),
        ),
        after_tile=addresses(
            (note_losses, ways.by_play or len(log.actions)),
            (book_plays, ways.by_play),
            (note_plays, ways.own_clocks or ways.by_arcs or steps_at[SIGHT] or steps_at[END]),
            (write_plays, len(log.actions)),
        ),
        observing=addresses(
            (count_the_clique, by_totals),
            (count_along_arcs, ways.by_arcs),
            (count_neighbours, ways.lists_arcs),
            (spread_rewards, len(state.recent.reward) and ways.by_movers),
        ),
        closing=addresses(
            (record_by_play, ways.by_play),
            (end_round, steps_at[END]),
            (follow_arcs, ways.arcs_move_every),
        ),
    )
