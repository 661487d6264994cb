"""Plays a batch of runs on the compiled engine."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import pairwise

import numpy as np

from socialbandits.core.threads import check_not_halted, halt_flag, interruptibly
from socialbandits.engine.hook_checks import HookCheck
from socialbandits.engine.hooks import compiled_hooks, hook_table
from socialbandits.engine.layout import TileLayout
from socialbandits.engine.phases import kernel_for
from socialbandits.engine.state import ACT, CLOSE, NEVER, OBSERVE, PARTS, Log, ThreadState
from socialbandits.engine.steps import compiled_steps
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.batch import Arcs, Batch, Stretch
from socialbandits.world.hook_inputs import STATING
from socialbandits.world.hooks import RETURNED_NAN, hook_error, hooks_of, returned_bad_arm
from socialbandits.world.probabilities import NOT_CHANCES
from socialbandits.world.reward_ranges import paid_out_of_range
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting
from socialbandits.world.tables import arcs_in_use

_AGENTS_PER_THREAD = 10_000  # with fewer, meeting every round costs more than a thread saves

PlayParts = Callable[[int, int], None]  # of one thread, from a first part until a stop
_HISTORY = {
    "actions": np.int16,
    "rewards": float,
    "losses": float,
    "expected": float,
    "ages": np.int32,
}


class CompiledBatch(Batch):
    """Plays some runs of a setting side by side in machine code, on one thread or several."""

    def __init__(self, setting: Setting, runs: Runs, threads: int = 1) -> None:
        super().__init__(setting, runs)
        self._layout = TileLayout(setting, runs)
        hooks = hook_table(compiled_hooks(setting), len(setting.policies))
        useful = 1 if setting.arcs_move_every else runs.membership.size // _AGENTS_PER_THREAD
        self._stage, self._minds = self._layout.stage, self._layout.minds
        steps, self._module_states = compiled_steps(self._stage)
        self._states = self._layout.thread_states(hooks, steps, max(1, min(threads, useful)))
        self._pointers = [StatePointer(state) for state in self._states]

    def last_arms(self) -> np.ndarray:
        """Return the arm that each agent played last, as [run, agent]."""
        return self._layout.to_agents(self._states[0].recent.action[self.round % 2])

    def last_wrong_most_played(self) -> np.ndarray:
        """Return the latest round after which each agent's most played arm was not a best one."""
        return self._layout.to_agents(self._states[0].most_played.last_wrong)

    def earnings(self) -> np.ndarray:
        """Return each place's total reward, as [run, agent]."""
        by_play, ledger = self.setting.sums_by_play, self._states[0].ledger
        return self._layout.to_agents(ledger.earned if by_play else self._minds.wins.sum(axis=1))

    def turns(self) -> np.ndarray:
        """Return how many plays have been made in each place, as [run, agent]."""
        if self.setting.sums_by_play:
            return self._layout.to_agents(self._states[0].ledger.plays)
        return np.full(self.runs.membership.shape, self.round, np.int32)

    def means(self) -> np.ndarray:
        """Return the runs' true means now, as [run, arm]."""
        return self._stage.world.means.mean[: len(self.runs.keys)].copy()

    def own_means(self) -> np.ndarray:
        """Return each agent's true means now, as [run, agent, arm]; one may stand for all."""
        if self.setting.has("gives_own_means"):
            return self._stage.world.means.mean[self.column("row")]
        return self.means()[:, None]

    def column(self, name: str) -> np.ndarray:
        """Return a copy of a column of the table of agents, as [run, agent, …]."""
        values = getattr(self._stage.world.agents, name)
        return values.reshape(*self.runs.membership.shape, *values.shape[1:]).copy()

    def reports(self) -> dict[str, np.ndarray]:
        """Return what the modules have for measures to read, by name."""
        return self._stage.reports()

    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm to all counts, so that late rounds can be timed."""
        minds, means = self._minds, self.means()[0]
        minds.plays[:] += times
        minds.mean[:] = means[:, None]
        np.multiply(minds.mean, minds.plays, out=minds.wins)
        self._states[0].tiling.opened[:] = NEVER
        if len(self._states[0].tally.clique_wins):
            minds.watched[:] += times * (self.setting.agents - 1)
            minds.watched_wins[:] = (minds.watched * means[:, None])[: len(minds.watched_wins)]

    def check_hooks(self) -> str | None:
        """Raise `Disagreement` if a user's compiled hooks differ from Python; return any notice."""
        if not self.setting.users_parts:
            return None
        check = HookCheck(self.setting, self._states[0], self.round + 1)
        interruptibly(check.run)
        return check.notice

    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""
        return self._layout.to_agents(self._minds.plays)

    def _sum_losses(self) -> np.ndarray:
        """Return each place's regret, added up play by play, as [run, agent]."""
        return self._layout.to_agents(self._states[0].ledger.lost)

    def _live_arcs(self) -> Arcs:
        """Return a copy of the arcs as they are now."""
        watcher, rows = arcs_in_use(self._stage.world.arcs)
        return watcher, self._stage.world.arcs.watched[rows]

    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Play the rounds on a thread of their own, so that Ctrl-C can stop them."""
        return interruptibly(self._play_stretch, first, checkpoints, history)

    def _play_stretch(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Run the kernel from round `first` to the last checkpoint, and return what happened."""
        until, log = int(checkpoints[-1]), self._new_log(first, checkpoints, history)
        if self._stage.prepare(first, until):
            self._take_up_arrays()
        players = [self._player(state, StatePointer(log)) for state in self._pointers]
        if len(players) == 1:
            players[0](PARTS * first, PARTS * (until + 1))
        else:
            meetings = (ACT, OBSERVE, CLOSE) if self.setting.modules else (OBSERVE,)
            _play_in_step(players, range(PARTS * first, PARTS * (until + 1)), meetings)
        check_not_halted()
        total = self._states[0].tally.total.copy()
        stretch = Stretch(
            first=first,
            checkpoints=checkpoints,
            group_plays=np.moveaxis(self._by_group(total), 0, 2),
            group_regret=self._by_group(log.regret),
            good_plays=self._by_group(log.good),
            on_best=self._by_group(log.on_best),
            earned=self._by_group(reduce(np.add, log.earned)),
            playing=self._by_group(log.playing) if self.setting.has("changes_players") else None,
            followers=log.followers.reshape(-1, *self.runs.membership.shape),
        )
        if not history:
            return stretch
        shape = -1, *self.runs.membership.shape
        plays = {name: getattr(log, name).reshape(shape) for name in _HISTORY}
        return stretch._replace(means=log.means if len(log.means) else self.means()[None], **plays)

    def _take_up_arrays(self) -> None:
        """Point the threads at the arrays that the modules have made for the coming rounds."""
        world = self._stage.world
        steps, self._module_states = compiled_steps(self._stage)
        for thread, state in enumerate(self._states):
            followers = state.followers
            if state.ways.by_movers and (more := len(world.arcs.watched) - len(followers.lane)) > 0:
                followers = followers._replace(lane=np.pad(followers.lane, (0, more)))
            self._states[thread] = state._replace(world=world, steps=steps, followers=followers)
        self._pointers = [StatePointer(state) for state in self._states]

    def _by_group(self, values: np.ndarray) -> np.ndarray:
        """Return an array of […, cell] reshaped as […, run, group]."""
        return values.reshape(*values.shape[:-1], len(self.group_sizes), -1).swapaxes(-1, -2)

    def _new_log(self, first: int, checkpoints: np.ndarray, history: bool) -> Log:
        """Return the arrays into which the kernel records the rounds up to the last checkpoint."""
        rounds, (arms, cells) = checkpoints[-1] - first + 1, self._states[0].tally.total.shape
        means, agents = self._stage.world.means, self.runs.membership.size
        checkpoint = np.full(rounds, -1)
        checkpoint[checkpoints - first] = np.arange(len(checkpoints))
        rewired = self.revisions(first, int(checkpoints[-1]))
        has_means = history and self.setting.has("moves_means")
        return Log(
            first=first,
            checkpoint=checkpoint,
            regret=np.zeros((len(checkpoints), cells)),
            good=np.zeros(cells, np.int64),
            on_best=np.zeros((rounds, cells), np.int64),
            earned=np.zeros((len(self._states), rounds, cells)),
            playing=np.zeros((rounds * self.setting.sums_by_play, cells), np.int64),
            gaps=means.gap[: means.runs].T.copy(),
            near=means.near,
            means=np.zeros((rounds * has_means, means.runs, arms)),
            **{name: np.zeros((rounds * history, agents), kind) for name, kind in _HISTORY.items()},
            followers=np.zeros((len(rewired), agents), np.int32),
            halt=halt_flag(),
        )

    def _player(self, state: StatePointer, log: StatePointer) -> PlayParts:
        """Return a function that plays parts of rounds for one thread, and explains any error."""
        kernel = kernel_for(state, log)

        def play_parts(first_part: int, stop_part: int) -> None:
            try:
                kernel(first_part, stop_part)
            except Exception as error:
                raise self._as_input_error(state.values, error) from None

        return play_parts

    def _as_input_error(self, state: ThreadState, error: Exception) -> Exception:
        """Return an error that names the hook and the round in which compiled code raised."""
        round_, row, lane = state.scratch.status.tolist()
        if row < 0:
            return self._stage.explain(-1 - row, round_)
        culprit = self.setting.hooked[row]
        if not isinstance(error, FloatingPointError):
            return hook_error(culprit, round_, error)
        if culprit is self.setting.bandit:
            return hook_error(culprit, round_, paid_out_of_range(culprit.reward_range))
        if "choose" in hooks_of(culprit):
            arms = self.setting.bandit.all_arms
            return hook_error(culprit, round_, returned_bad_arm(state.scratch.prepared[lane], arms))
        is_stated = hooks_of(culprit).keys() & STATING
        return hook_error(culprit, round_, NOT_CHANCES if is_stated else RETURNED_NAN)


def _play_in_step(players: list[PlayParts], parts: range, meetings: tuple[int, ...]) -> None:
    """Play some parts of rounds on a thread for each player. All meet before certain parts."""
    meeting = threading.Barrier(len(players))
    cuts = [parts.start, *(part for part in parts if part % PARTS in meetings), parts.stop]

    def play_thread(play_parts: PlayParts) -> None:
        """Play one thread's parts, waiting for the others at each meeting."""
        try:
            for first, stop in pairwise(cuts):
                play_parts(first, stop)
                meeting.wait()
        except threading.BrokenBarrierError:
            pass  # another thread failed, and reports why
        except BaseException:
            meeting.abort()
            raise

    with ThreadPoolExecutor(len(players) - 1) as pool:
        others = [pool.submit(play_thread, player) for player in players[1:]]
        play_thread(players[0])
        for other in others:
            other.result()
