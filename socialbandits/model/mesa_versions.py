"""Mesa's conventions for seeds and `batch_run`, which differ between its versions."""

import inspect
import secrets
import weakref
from math import nan
from typing import Any

import mesa
import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.errors import require
from socialbandits.world.setting import checked_seed

# Up to Mesa 3.3, `batch_run` passes no seed, and takes a model's first row to be from step 0.
_OLD_BATCH_RUN = not hasattr(mesa, "batch_run") or (
    "rng" not in inspect.signature(mesa.batch_run).parameters
)


class _Omitted(int):
    """Stands for a seed that was not passed: a 0 that can be told from any other."""


OMITTED = _Omitted(0)


def chosen_seed(seed: Any, rng: Any) -> int:
    """Return the model's seed from its two arguments: 0 if neither is given, and fresh for None."""
    passed = {k: v for k, v in {"seed": seed, "rng": rng}.items() if not isinstance(v, _Omitted)}
    seeds = {_as_seed(value, name) for name, value in passed.items() if value is not None}
    require(len(seeds) < 2, "seed and rng are two names for one thing; give only one")
    if passed and not seeds:
        return secrets.randbits(62)
    chosen = seeds.pop() if seeds else 0
    if (iteration := batch_run_iteration()) and (_OLD_BATCH_RUN or not passed):
        return fold(chosen, iteration) >> 1  # or every iteration would play the same run
    return chosen


def _as_seed(value: Any, name: str) -> int:
    """Return a whole number or a NumPy generator as a seed, or raise `InputError`."""
    if isinstance(value, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(value).integers(2**62))
    return checked_seed(value, name)


def batch_run_iteration() -> int | None:
    """Return the iteration that `mesa.batch_run` is playing, or None if it is not the caller."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") == "mesa.batchrunner" and "iteration" in frame.f_locals:
            return frame.f_locals["iteration"]
        frame = frame.f_back
    return None


def show_batch_run_the_last_round(model: Any) -> None:
    """Count one more step for a stopped model, as Mesa 3.3's `batch_run` skips the last one."""
    if _OLD_BATCH_RUN and batch_run_iteration() is not None and model.steps == model.round:
        model.steps += 1


def align_for_batch_run(collector: Any) -> None:
    """Add a blank row for step 0, or Mesa 3.3's `batch_run` reports the model a round late."""
    if _OLD_BATCH_RUN and batch_run_iteration() is not None:
        for values in getattr(collector, "model_vars", {}).values():
            if not values:
                values.append(nan)


def free_with(owner: object, model: Any) -> None:
    """Let a model be freed with its owner. Mesa 3.3 would keep it, in its table of counters."""
    weakref.finalize(owner, getattr(mesa.Agent, "_ids", {}).pop, model, None)
