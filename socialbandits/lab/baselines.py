"""Simulates the regret that a policy would have had in each seat, to show beside a player's."""

from collections.abc import Sequence
from functools import lru_cache

from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.policies.scripted import Replay
from socialbandits.policies.ucb import UCB, TargetUCB
from socialbandits.scenario.study import Condition, Size
from socialbandits.study.simulation.chunk import play_chunk
from socialbandits.world.bandit_kinds import Bernoulli
from socialbandits.world.groups import Group
from socialbandits.world.setting import Setting

RUNS = 500

Watches = Sequence[Sequence[int]]  # for each seat, the seats that it sees


@lru_cache(maxsize=64)
def regret_if_all_played(
    watches: Watches, means: Sequence[float], rounds: int
) -> dict[str, list[float]]:
    """Return each seat's mean regret if all played Target-UCB, and if all played UCB.

    The arguments must be tuples, since the result is cached.
    """
    policies = {"Target-UCB": TargetUCB(), "UCB": UCB()}
    return {name: _mean_regrets(watches, means, rounds, each) for name, each in policies.items()}


def regret_if_one_played(
    watches: Watches, means: Sequence[float], played: list[list[int]]
) -> list[float]:
    """Return each seat's mean regret if Target-UCB sat there and saw the others' real plays."""
    seats = len(watches)
    # One network serves all seats: a learner for each, and after them a copy of each real player.
    of_learners = [[seats + other for other in watched] for watched in watches]
    copies = [
        Group(str(seat), Replay(actions=tuple(arms)), nodes=(seats + seat,))
        for seat, arms in enumerate(played)
    ]
    network = [*of_learners, *([] for _ in copies)]
    return _mean_regrets(network, means, len(played[0]), TargetUCB(), copies)[:seats]


def _mean_regrets(
    watches: Watches,
    means: Sequence[float],
    rounds: int,
    policy: Policy,
    groups: Sequence[Group] = (),
) -> list[float]:
    """Return each seat's regret under a policy, as the mean of `RUNS` simulated games."""
    arcs = [(seat, other) for seat, watched in enumerate(watches) for other in watched]
    network = {"kind": "edges", "edges": arcs, "nodes": range(len(watches)), "directed": True}
    setting = Setting(as_network(network), Bernoulli(tuple(means)), policy, groups=tuple(groups))
    chunk = play_chunk(Condition("baseline", setting, Size(rounds)), range(RUNS), "compiled")
    return chunk["agent/regret"].mean(axis=0).tolist()
