"""Checks compiled hooks against their own Python, on the state that a run has reached.

numba is not Python: for a whole number t, `t ** -1` is 0, and products wrap at 64 bits. So a
few lanes play their next round both ways, and are then put back as they were.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.randomness import fold
from socialbandits.engine.adapters import count_play
from socialbandits.engine.hooks import compiled_hooks
from socialbandits.engine.rounds import catch_up_tile
from socialbandits.engine.state import LEARN, MAIN, WIDTH, Part
from socialbandits.errors import InputError
from socialbandits.world.hooks import call_hook
from socialbandits.world.inputs import KEPT
from socialbandits.world.mind import Mind
from socialbandits.world.setting import Setting

_MOST_LANES, _MOST_SCORES, _MOST_PAIRS = 8, 80, 16

Attempt = np.ndarray | Exception


class Disagreement(InputError):
    """A hook's machine code does not do what its Python does."""


class Check:
    """One check, before round t. `notice` is set if the two differ only by an infinity."""

    def __init__(self, setting: Setting, part: Part, t: int) -> None:
        self._setting, self._part, self._t = setting, part, t
        self._compiled = compiled_hooks(setting)
        self.notice: str | None = None

    def run(self) -> None:
        part, t = self._part, self._t
        lanes = min(_MOST_LANES, max(1, _MOST_SCORES // self._setting.bandit.all_arms))
        for row in np.unique(part.seats.row).tolist():
            tiles = np.flatnonzero(part.seats.row == row)
            tile = int(tiles[fold(t, row) % len(tiles)])
            width = int(part.seats.width[tile])
            with self._borrowed(tile):
                catch_up_tile(part, tile, t)
                for lane in sorted(range(width), key=lambda lane: fold(t, lane))[:lanes]:
                    self._play(row, tile, lane)
        if self._setting.rewiring:
            self._appraise()

    @contextmanager
    def _borrowed(self, tile: int) -> Iterator[None]:
        minds = self._part.minds
        arrays = [minds.memory, *(getattr(minds, row.name) for row in KEPT)]
        saved = [(array, array[tile].copy()) for array in arrays if len(array)]
        try:
            yield
        finally:
            for array, values in saved:
                array[tile] = values

    def _mind(self, tile: int, lane: int) -> Mind:
        minds, policy = self._part.minds, self._setting.policies[self._part.seats.row[tile]]
        mind = Mind(policy, self._setting.bandit.all_arms, 0, 0)
        mind.t, mind.scale = self._t, minds.scale[tile, lane].item()
        for row in KEPT:
            if len(array := getattr(minds, row.name)):
                value = array[tile, ..., lane]
                is_scaled = row.weighted and mind.scale != 1
                setattr(mind, row.name, (value / mind.scale if is_scaled else value).tolist())
        mind.memory = minds.memory[tile, lane, : len(mind.memory)].tolist()
        mind.true_mean = minds.true_mean[minds.run[tile, lane]].tolist()
        mind.policy_key = minds.policy_key[tile, lane].item()
        return mind

    def _play(self, row: int, tile: int, lane: int) -> None:
        minds, desk, t = self._part.minds, self._part.desk, self._t
        mind, bandit = self._mind(tile, lane), self._setting.bandit
        where = (tile, lane, lane + 1, mind.arms, t)
        arm = int(self._part.seats.opened[tile, lane])
        if arm >= mind.arms:
            scores = self._machine(row, MAIN, where, desk.scores[: mind.arms, lane])
            if not self._agree(mind.policy, "scores", _attempt(mind.scores), scores):
                return
            arm = int(np.argmax(desk.scores[: mind.arms, lane]))
        desk.action[lane], key = arm, fold(minds.reward_key[tile, lane].item(), t)
        reward = _attempt(lambda: [bandit.reward(mind, arm, mind.true_mean, key)])
        paid = self._machine(self._part.hooks.bandit, MAIN, where, desk.reward[lane : lane + 1])
        if not self._agree(bandit, "reward", reward, paid) or not hasattr(mind.policy, "learn"):
            return

        def learn() -> list[float]:
            mind.update(arm, desk.reward[lane].item())
            return mind.memory

        count_play(minds, desk, tile, lane, t)
        memory = self._machine(row, LEARN, where, minds.memory[tile, lane, : len(mind.memory)])
        self._agree(mind.policy, "memory", _attempt(learn), memory)

    def _appraise(self) -> None:
        """The pairs that the latest swaps left on the desk are valued again."""
        desk, row, t = self._part.desk, self._part.hooks.rule, self._t - 1
        rule = self._setting.hooked[row]
        for pair, (watcher, other, is_candidate, key) in enumerate(
            desk.pairs[:_MOST_PAIRS].tolist()
        ):
            if watcher == other:  # not in use
                break
            mind, theirs = (self._mind(*divmod(lane, WIDTH)) for lane in (watcher, other))
            given = {"other": theirs, "is_candidate": bool(is_candidate), "key": key, "t": t}
            worth = _attempt(partial(call_hook, rule, "worth", mind, **given))
            where = (0, pair, pair + 1, 0, t)
            self._agree(
                rule, "worth", worth, self._machine(row, MAIN, where, desk.worth[pair:][:1])
            )

    def _machine(self, row: int, pass_: int, where: tuple, result: np.ndarray) -> Attempt:
        """Runs a compiled pass, which writes into `result`."""
        part, entry = self._part, self._compiled[row].passes[pass_].entry_point
        try:
            entry(part.minds, part.desk, part.hooks, (row, *where))
        except Exception as error:
            return error
        return result.copy()

    def _agree(self, owner: Component, what: str, python: Attempt, machine: Attempt) -> bool:
        """Whether there is a result to go on with. Where both fail, the run itself will say so."""
        name = f'{owner.role} "{owner.kind}"'
        if isinstance(python, Exception):
            if isinstance(machine, Exception) or np.isnan(machine).any():
                return False
            if _divided_by_zero(python) or np.isinf(machine).any():
                self.notice = (
                    f"{name} relies on an infinity where Python and Mesa raise {_shown(python)}"
                )
                return False
        elif isinstance(machine, np.ndarray) and _same(python, machine, what == "scores"):
            return True
        raise Disagreement(
            f"the engines disagree on {name}: in round {self._t} Python gives the {what} "
            f"{_shown(python)}, and compiled code {_shown(machine)}. Look for a whole number to a "
            "negative power (write 1 / t), or one past 64 bits"
        )


def _attempt(python: Callable[[], list[float]]) -> Attempt:
    try:
        return np.array(python(), float)
    except InputError as error:
        return error.__cause__ if isinstance(error.__cause__, Exception) else error


def _same(python: np.ndarray, machine: np.ndarray, with_best: bool) -> bool:
    if with_best and ((python == python.max()) != (machine == machine.max())).any():
        return False
    # The tolerance leaves room for single precision in a user's own arrays.
    return np.allclose(python, machine, rtol=1e-6, atol=1e-9, equal_nan=True)


def _divided_by_zero(error: Exception) -> bool:
    """Compiled, `/` gives infinity, as the manual says. `//` and `%` give 0, which is wrong."""
    whole = any(word in str(error) for word in ("integer", "modulo", "floor"))
    return isinstance(error, ZeroDivisionError) and not whole


def _shown(attempt: Attempt) -> str:
    if isinstance(attempt, Exception):
        return f"{type(attempt).__name__} ({attempt})"
    return np.array2string(attempt, precision=6, threshold=6, separator=", ", max_line_width=999)
