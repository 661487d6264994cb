"""The parts of a round that only some studies have. Each is compiled when one first needs it.

A phase is a function of (part, log, tile, t). Those that follow a whole round ignore the tile.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from socialbandits.engine.acting import add_losses, spread_news, write_history
from socialbandits.engine.cliques import catch_up_in_clique, count_clique_moves
from socialbandits.engine.imperfect_observation import look
from socialbandits.engine.kernel import play
from socialbandits.engine.observing import spread_rewards
from socialbandits.engine.regret import start_span
from socialbandits.engine.rewiring import count_followers, rewire
from socialbandits.engine.state import NEVER, Log, Part, Phases
from socialbandits.jit.compiler import compile_call
from socialbandits.jit.hook_pointers import address_of
from socialbandits.jit.state_pointers import Bundle

_compiled: dict[tuple, Any] = {}


def kernel_for(part: Bundle, log: Bundle) -> Callable[[int, int], None]:
    """`play`, with this part's phases. It takes the first half and the one to stop at."""
    bundles = part, log, Bundle(_phases(part.values, log.values, (part, log)))
    return partial(_compile(play, bundles).entry_point, *bundles)


def _phases(part: Part, log: Log, example: tuple[Bundle, Bundle]) -> Phases:
    def addresses(*phases: tuple[Callable, Any]) -> np.ndarray:
        used = [_compile(phase, example) for phase, is_used in phases if is_used]
        return np.array(list(map(address_of, used)), np.int64)

    by_totals = len(part.tally.clique_now)
    return Phases(
        before_tile=addresses(
            (catch_up_in_clique, by_totals),
            (spread_news, part.seats.launch != NEVER),
        ),
        after_tile=addresses(
            (add_losses, log.wanders),
            (write_history, len(log.actions)),
        ),
        after_round=addresses(
            (count_clique_moves, by_totals),
            (look, len(part.sight.past)),
            (spread_rewards, len(part.shown.reward)),
            (rewire, len(part.attention.key)),
            (count_followers, len(part.attention.key)),
            (start_span, log.wanders and part.number == 0),
        ),
    )


def _compile(function: Callable, bundles: tuple[Bundle, ...]) -> Any:
    """For the bundles and then two whole numbers. Taking a fingerprint is too slow to repeat."""
    key = (function, *(bundle._numba_type_ for bundle in bundles))
    if key not in _compiled:
        _compiled[key] = compile_call(function, (*bundles, 0, 0))
    return _compiled[key]
