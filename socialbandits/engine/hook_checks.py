"""Checks compiled hooks against their own Python, on the state that a run has reached.

numba is not Python, and the guards in compiled code cover only the known differences. So a
few lanes play their next round both ways, and are then put back as they were.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.drafts import draft_of
from socialbandits.core.randomness import fold
from socialbandits.engine.argmax import NEAR
from socialbandits.engine.cliques import watch_the_clique
from socialbandits.engine.hook_loops import count_play
from socialbandits.engine.hooks import compiled_hooks
from socialbandits.engine.observing import add_watched
from socialbandits.engine.state import LEARN, MAIN, WIDTH, ThreadState
from socialbandits.engine.tables import go_by_seen
from socialbandits.errors import InputError
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.hook_inputs import KEPT
from socialbandits.world.hooks import hooks_of
from socialbandits.world.mind import Mind
from socialbandits.world.module import Rating
from socialbandits.world.policy import for_agent
from socialbandits.world.setting import Setting
from socialbandits.world.stage import as_views, rate_pair
from socialbandits.world.tables import new_pairs

_MOST_LANES, _MOST_SCORES, _MOST_PAIRS = 8, 80, 16
_USUAL_CAUSE = ". The usual cause is a whole number past 64 bits"
_OR_A_DRAFT = ". Or else its draft is too rough: try it without @drafted"
# What Python raises for want of an infinity or NaN, and for want of an array.
_NO_INFINITY = ZeroDivisionError | OverflowError | ValueError
_NO_ARRAY = TypeError | AttributeError

Attempt = np.ndarray | Exception
InPython = Callable[[Mind], list[float]]


class Disagreement(InputError):
    """Raised when a hook's machine code does not do what its Python does."""


class HookCheck:
    """Compares compiled hooks with their Python, on a few lanes just before round t.

    After `run`, `notice` is set if a hook works only when compiled.
    """

    def __init__(self, setting: Setting, state: ThreadState, t: int) -> None:
        self._setting, self._state, self._t = setting, state, t
        self._compiled = compiled_hooks(setting)
        self._world = state.world._replace(pairs=new_pairs(1))
        parts = state.minds, state.scratch, state.hooks, self._world
        self._pointers = list(map(StatePointer, parts))
        self.notice: str | None = None

    def run(self) -> None:
        """Check every policy, the bandit, and any rule and recommender. Raise `Disagreement`."""
        state, t = self._state, self._t
        lanes = min(_MOST_LANES, max(1, _MOST_SCORES // self._setting.bandit.all_arms))
        for row in np.unique(state.tiling.row).tolist():
            tiles = np.flatnonzero(state.tiling.row == row)
            tile = int(tiles[fold(t, row) % len(tiles)])
            width = int(state.tiling.width[tile])
            with self._restored_after(tile):
                self._catch_up(tile)
                for lane in sorted(range(width), key=lambda lane: fold(t, lane))[:lanes]:
                    self._play(row, tile, lane)
        for module in self._setting.modules:
            for step in module.steps():
                if isinstance(step, Rating) and t > 1:
                    self._check_rating(step)

    def _catch_up(self, tile: int) -> None:
        """Bring a tile's minds to where they would be before a round in which all play."""
        state = self._state
        add_watched(state, tile)
        if len(state.tally.clique_wins):
            watch_the_clique(state, None, tile, self._t)
        if state.ways.own_clocks:
            state.minds.clock[tile] = state.world.agents.clock[state.tiling.agent[tile]]
            state.scratch.is_playing[:] = True
        if state.ways.counts_seen:
            go_by_seen(state, None, tile, self._t)

    @contextmanager
    def _restored_after(self, tile: int) -> Iterator[None]:
        """Let a block change a tile's counts and memory, and put them back when it ends."""
        minds = self._state.minds
        arrays = [minds.memory, *(getattr(minds, row.name) for row in KEPT)]
        saved = [(array, array[tile].copy()) for array in arrays if len(array)]
        try:
            yield
        finally:
            for array, values in saved:
                array[tile] = values

    def _mind(self, tile: int, lane: int) -> Mind:
        """Return a Python `Mind` that holds a copy of one lane's state."""
        minds, policy = self._state.minds, self._setting.policies[self._state.tiling.row[tile]]
        values = minds.traits[tile, :, lane].tolist()
        traits = dict(zip(self._setting.differences.names, values, strict=True))
        mind = Mind(for_agent(policy, traits), self._setting.bandit.all_arms, 0, 0)
        mind.traits = traits
        mind.t = minds.clock[tile, lane].item() if self._state.ways.own_clocks else self._t
        mind.round, mind.scale = self._t, minds.scale[tile, lane].item()
        for row in KEPT:
            if len(array := getattr(minds, row.name)):
                value = array[tile, ..., lane]
                is_scaled = row.weighted and mind.scale != 1
                setattr(mind, row.name, (value / mind.scale if is_scaled else value).tolist())
        if self._state.ways.counts_seen:
            mind.go_by_seen()
        mind.memory = minds.memory[tile, lane, : len(mind.memory)].tolist()
        mind.true_mean = self._world.means.mean[minds.row[tile, lane]].tolist()
        mind.policy_key = minds.policy_key[tile, lane].item()
        return mind

    def _play(self, row: int, tile: int, lane: int) -> None:
        """Have one lane score, be paid and learn both compiled and in Python, and compare them."""
        minds, scratch, t = self._state.minds, self._state.scratch, self._t
        mind, bandit = self._mind(tile, lane), self._setting.bandit
        where = (tile, lane, lane + 1, mind.arms, t)
        arm = int(self._state.tiling.opened[tile, lane])
        if arm >= mind.arms:
            scores = self._call(row, MAIN, where, scratch.scores[: mind.arms, lane])
            if not self._agree(mind.policy, "scores", mind, Mind.scores, scores):
                return
            arm = int(np.argmax(scratch.scores[: mind.arms, lane]))
        mind = self._mind(tile, lane)  # choosing may have written to memory
        scratch.action[lane], key = arm, fold(minds.reward_key[tile, lane].item(), t)

        def pay(mind: Mind) -> list[float]:
            return [bandit.reward(mind, arm, mind.true_mean, key)]

        def learn(mind: Mind) -> list[float]:
            mind.update(arm, scratch.reward[lane].item())
            return mind.memory

        paid = self._call(self._state.hooks.bandit, MAIN, where, scratch.reward[lane : lane + 1])
        if self._agree(bandit, "reward", mind, pay, paid) and hasattr(mind.policy, "learn"):
            count_play(minds, scratch, tile, lane, t)
            memory = self._call(row, LEARN, where, minds.memory[tile, lane, : len(mind.memory)])
            self._agree(mind.policy, "memory", mind, learn, memory)

    def _check_rating(self, step: Rating) -> None:
        """Compare both forms of a rule or recommender, on agents from the least followed up."""
        world, t, size = self._world, self._t - 1, self._setting.agents
        pairs, row = world.pairs, [each is step.part for each in self._setting.hooked].index(True)
        played = np.flatnonzero(world.agents.clock > self._state.ways.first_arms)
        played = played[np.argsort(world.arcs.followers[played], kind="stable")]
        places = np.linspace(0, len(played) - 1, min(len(played), _MOST_PAIRS), dtype=int)
        for own in played[places].tolist():
            key = fold(t, own)
            of_its_run = played[played // size == own // size]
            other = int(of_its_run[key % len(of_its_run)]) if step.hook == "worth" else own
            pairs.own[0], pairs.other[0], pairs.is_candidate[0] = own, other, key % 2
            pairs.key[0], pairs.pair_key[0] = key, fold(key, other)
            mind, theirs = (self._mind(*divmod(world.agents.lane[x], WIDTH)) for x in (own, other))
            value = self._call(row, MAIN, (0, 0, 1, 0, t), pairs.worth)

            def rate(mind: Mind, theirs: Mind = theirs) -> list[float]:
                return [rate_pair(step, as_views(world), (mind, theirs), 0, t)]

            self._agree(step.part, step.hook, mind, rate, value)

    def _call(self, row: int, pass_: int, where: tuple, result: np.ndarray) -> Attempt:
        """Run a compiled loop that writes into `result`; return a copy, or the exception."""
        entry = self._compiled[row].passes[pass_].entry_point
        try:
            entry(*self._pointers, (row, *where))
        except Exception as error:
            return error
        return result.copy()

    def _agree(
        self, owner: Component, what: str, mind: Mind, play: InPython, machine: Attempt
    ) -> bool:
        """Raise `Disagreement` if Python does not give the compiled result; return whether to go
        on.

        Where both fail there is nothing to go on with, and the run itself will report it.
        """
        name, python = f'{owner.role} "{owner.kind}"', _attempt(play, mind, as_arrays=False)
        is_drafted = what == "scores" and bool(draft_of(hooks_of(owner).get("score")))
        same = _same_but_for_drafts if is_drafted else _same
        if isinstance(machine, Exception) or np.isnan(machine).any():
            if isinstance(python, Exception) or (what == "memory" and _same(python, machine)):
                return False
        elif same(python, machine, with_best=what == "scores"):
            return True
        elif _works_only_compiled(python, _attempt(play, mind, as_arrays=True), machine, same):
            self.notice = (
                f"{name} relies on an infinity or NaN, or uses sequences as NumPy arrays, so it "
                f"works only when compiled and was not fully checked: Python gives {_shown(python)}"
            )
            return True
        causes = ""
        if not isinstance(machine, Exception):
            causes = _USUAL_CAUSE + (_OR_A_DRAFT if is_drafted else "")
        raise Disagreement(
            f"the engines disagree on {name}: in round {self._t} Python gives the {what} "
            f"{_shown(python)}, and compiled code {_shown(machine)}{causes}"
        )


def _attempt(play: InPython, mind: Mind, as_arrays: bool) -> Attempt:
    """Return what `play` gives on a copy of the mind, or the exception that its hook raised."""
    mind = mind.preview()
    if as_arrays:
        mind.as_sequence, mind.memory = _as_array, np.array(mind.memory)  # type: ignore[assignment]
    try:
        with np.errstate(all="ignore"):
            return np.array(play(mind), float)
    except InputError as error:
        # With no cause, the hook returned what is not allowed, and compiling is no excuse.
        return error.__cause__ if isinstance(error.__cause__, Exception) else RuntimeError(error)


def _as_array(values: list) -> np.ndarray:
    """Return a list as the array that compiled code would get.

    Counts get 32 bits, so that an overflow at 64 does not pass for agreement.
    """
    return np.array(values, np.int32 if all(isinstance(x, int) for x in values[:1]) else float)


def _same(python: Attempt, machine: Attempt, with_best: bool = False) -> bool:
    """Return whether two results are nearly equal and, if `with_best`, have the same best arms."""
    if isinstance(python, Exception) or isinstance(machine, Exception):
        return False
    if python.shape != machine.shape:
        return False
    if with_best and ((python == python.max()) != (machine == machine.max())).any():
        return False
    # The tolerance leaves room for single precision in a user's own arrays.
    return np.allclose(python, machine, rtol=1e-6, atol=1e-9, equal_nan=True)


def _same_but_for_drafts(python: Any, machine: Any, with_best: bool = False) -> bool:
    """Return whether drafted scores are too near the exact ones to change any choice."""
    if not _same(python, machine, with_best):
        return False
    best = abs(python.max()) if np.isfinite(python.max()) else 0.0
    return np.allclose(python, machine, rtol=NEAR / 8, atol=NEAR / 8 * (1 + best))


def _works_only_compiled(
    with_lists: Attempt, with_arrays: Attempt, machine: Attempt, same: Callable
) -> bool:
    """Return whether Python's two attempts differ from the machine's only in an allowed way.

    Compiled code goes on from an infinity where Python raises, and gets arrays in place of lists.
    """
    if isinstance(with_lists, _NO_INFINITY) or same(with_arrays, machine):
        return True
    # A tuple on self is an array too when compiled, which no attempt in Python can imitate.
    return isinstance(with_lists, _NO_ARRAY) and isinstance(with_arrays, _NO_ARRAY | _NO_INFINITY)


def _shown(attempt: Attempt) -> str:
    """Return a result or an exception as short text for a message."""
    if isinstance(attempt, Exception):
        return f"{type(attempt).__name__} ({attempt})"
    return np.array2string(attempt, precision=6, threshold=6, separator=", ", max_line_width=999)
