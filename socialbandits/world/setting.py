"""One complete thing to simulate, and the random parts of its runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.fingerprints import Unidentifiable
from socialbandits.core.graph import Graph
from socialbandits.core.limits import check_limit, check_memory
from socialbandits.core.randomness import GRAPH, GROUPS, KNOWERS, fold, run_key
from socialbandits.errors import located, require
from socialbandits.world.arms import Bandit
from socialbandits.world.attention import Rewiring
from socialbandits.world.groups import REST, Group, draw_membership, named_membership
from socialbandits.world.hooks import check_hook, is_users_own, outside_input
from socialbandits.world.network import Network
from socialbandits.world.policy import Policy, check_policy_object
from socialbandits.world.weights import NO_POOLING, NO_REWIRING

_BYTES_PER_AGENT, _BYTES_PER_AGENT_AND_ARM, _BYTES_PER_EDGE = 260, 56, 70


@dataclass(frozen=True, eq=False)
class Runs:
    """All that is drawn before round 1, for some runs of a setting."""

    numbers: Sequence[int]
    keys: np.ndarray
    graphs: list[Graph]
    membership: np.ndarray  # [run, agent]: the agent's place in `Setting.group_names`
    knowers: np.ndarray  # [run, agent]: who is told of the new arm

    @cached_property
    def union(self) -> Graph:
        """The runs side by side as one graph, where agent a of run r is r · agents + a."""
        first = self.graphs[0].listed()
        graphs = [first if graph is self.graphs[0] else graph.listed() for graph in self.graphs]
        if len(graphs) == 1:
            return first
        starts = np.arange(len(graphs), dtype=np.int32) * first.agents
        offset = np.repeat(starts, [len(graph.source) for graph in graphs])
        weights: list[Any] = [graph.weight for graph in graphs]
        return Graph(
            self.membership.size,
            np.concatenate([graph.source for graph in graphs]) + offset,
            np.concatenate([graph.target for graph in graphs]) + offset,
            first.directed,
            None if first.weight is None else np.concatenate(weights),
        )

    @property
    def complete(self) -> bool:
        """Whether every graph is a clique that lists no edges."""
        return all(graph.complete for graph in self.graphs)

    def degrees(self) -> np.ndarray:
        return self._by_agent(Graph.degrees)

    def followers(self) -> np.ndarray:
        return self._by_agent(Graph.followers)

    def _by_agent(self, count: Callable[[Graph], np.ndarray]) -> np.ndarray:
        if all(graph is self.graphs[0] for graph in self.graphs):
            return np.broadcast_to(count(self.graphs[0]), self.membership.shape)
        return count(self.union).reshape(self.membership.shape)


@dataclass(frozen=True, eq=False)
class Setting:
    network: Network
    bandit: Bandit
    policy: Policy
    groups: tuple[Group, ...] = ()
    rewiring: Rewiring | None = None
    forced: tuple[int, Policy] | None = None  # an intervention: this agent plays this policy

    def __post_init__(self) -> None:
        require(
            isinstance(self.bandit, Bandit),
            f"the bandit is {self.bandit!r}; give one such as Bernoulli([0.6, 0.4])",
        )
        require(all(isinstance(group, Group) for group in self.groups), "groups should be Groups")
        require(isinstance(self.rewiring, Rewiring | None), "rewiring should be a Rewiring")
        for policy in self.policies:
            check_policy_object(policy)
        check_hook(self.bandit, "pay")
        self._fit_policies()
        agents, edges = self.network.size()
        check_limit("agents", agents)
        check_limit("edges", edges)
        if self.bytes_per_run > 50e6:
            check_memory(self.bytes_per_run, "one run", "use fewer agents, edges or arms")
        self._check_groups()
        self._check_edges()

    @property
    def agents(self) -> int:
        return self.network.size()[0]

    @property
    def bytes_per_run(self) -> float:
        agents, edges = self.network.size()
        if self.rewiring and self.network.kind == "clique":
            edges = agents**2 / 2
        arms = self.bandit.all_arms
        memory = 8 * max(policy.memory_size(arms) for policy in self.policies)
        per_agent = _BYTES_PER_AGENT + _BYTES_PER_AGENT_AND_ARM * arms + memory
        return agents * per_agent + edges * _BYTES_PER_EDGE

    @property
    def group_names(self) -> list[str]:
        names = [*(group.name for group in self.groups), REST]
        return [*names, "forced"] if self.forced else names

    @property
    def policies(self) -> list[Policy]:
        """The policy of each of `group_names`."""
        policies = [*(group.policy or self.policy for group in self.groups), self.policy]
        return [*policies, self.forced[1]] if self.forced else policies

    @property
    def hooked(self) -> list[Component]:
        """The parts that have hooks: the policies, the bandit, and then any rewiring rule."""
        parts: list[Component] = [*self.policies, self.bandit]
        return [*parts, self.rewiring.rule] if self.rewiring else parts

    @property
    def users_parts(self) -> list[Component]:
        """Those of `hooked` that a user wrote."""
        return [part for part in self.hooked if is_users_own(part)]

    @cached_property
    def group_sizes(self) -> list[int]:
        sizes = []
        for group in self.groups:
            with located(f'group "{group.name}"'):
                sizes.append(group.size(self.network.sample))
        return [*sizes, self.agents - sum(sizes)]

    @cached_property
    def _named(self) -> np.ndarray:
        return named_membership(self.groups, self.network.sample)

    def sees(self, sight: str) -> bool:
        return any(sight in policy.sees() for policy in self.policies)

    def draw(self, seed: int, runs: Sequence[int]) -> Runs:
        keys = run_key(seed, np.array(runs, np.int64))
        graphs = [self.network.graph(key) for key in fold(keys, GRAPH).tolist()]
        membership = np.zeros((len(keys), self.agents), np.int32)
        knowers = np.zeros(membership.shape, bool)
        new_arm = self.bandit.new_arm
        for run, key in enumerate(keys.tolist() if self.groups or new_arm else ()):
            graph = graphs[run]
            named = self._named
            if self.network.random and any(group.where for group in self.groups):
                named = named_membership(self.groups, graph)
                require(
                    (np.sort(named) == np.sort(self._named)).all(),
                    "a group picked by attribute should be of one size in every run",
                )
            membership[run] = draw_membership(self.groups, named, graph, fold(key, GROUPS))
            if new_arm:
                told = new_arm.named(graph)
                if told is None:
                    told = new_arm.drawn(graph, np.arange(self.agents), fold(key, KNOWERS))
                knowers[run, told] = True
        if self.forced:
            membership[:, self.forced[0]] = len(self.groups) + 1
        return Runs(runs, keys, graphs, membership, knowers)

    def check_rounds(self, rounds: int | None) -> None:
        """Raise `InputError` unless everything can happen within so many rounds."""
        for policy in self.policies:
            policy.check_fit(self.bandit.all_arms, rounds)
        if rounds is None:
            return
        last = max(self.bandit.turning_points, default=1)
        require(
            last <= rounds,
            f"the arms change at round {last}, after the last round ({rounds}); "
            "move the change or play more rounds",
        )
        if self.rewiring:
            first = self.rewiring.first_round(self.bandit.first_arms)
            require(
                first <= rounds,
                f"the first swap would follow round {first}, after the last round ({rounds}); "
                "lower rewiring.every or play more rounds",
            )

    def notices(self) -> list[str]:
        own = (notice for policy in self.policies for notice in policy.notices())
        return list(dict.fromkeys([*self.network.sample.notices, *self.bandit.notices(), *own]))

    def content(self) -> list[Any]:
        """All that decides its runs. Raises `Unidentifiable` if some of that lies elsewhere."""
        for part in self.hooked:
            if source := outside_input(part):
                raise Unidentifiable(source)
        parts = [self.network, self.bandit, *self.policies, *self.groups, self.rewiring]
        return [self.forced and self.forced[0], *(part and part.content() for part in parts)]

    def _fit_policies(self) -> None:
        arms = self.bandit.all_arms
        groups = list(self.groups)
        for index, group in enumerate(groups):
            if group.policy and (fitted := group.policy._for_arms(arms)) is not group.policy:
                groups[index] = replace(group, policy=fitted)
        object.__setattr__(self, "groups", tuple(groups))
        object.__setattr__(self, "policy", self.policy._for_arms(arms))

    def _check_groups(self) -> None:
        names = [group.name for group in self.groups]
        for name in names:
            require(names.count(name) == 1, f'two groups are named "{name}"; rename one')
        if self.groups:
            _ = self._named
            require(
                self.group_sizes[-1] >= 0,
                f"the groups overlap: they ask for {sum(self.group_sizes[:-1])} agents, "
                f"and the network has {self.agents}",
            )
        if new_arm := self.bandit.new_arm:
            with located("bandit.new_arm"):
                told = new_arm.size(self.network.sample)
                require(
                    1 <= told <= self.agents,
                    f"{told} agents would know it at first; choose from 1 to {self.agents}",
                )

    def _check_edges(self) -> None:
        graph = self.network.sample
        require(graph.weight is None or not self.sees("rewards"), NO_POOLING)
        if self.rewiring:
            require(graph.agents > 1, "rewiring needs a network; add one such as random-out")
            require(graph.weight is None, NO_REWIRING)
            require(
                graph.directed or self.rewiring.one_way,
                "rewiring moves one-way attention, and this network is undirected; set "
                "one_way = true in rewiring to treat each edge as two arcs, or use random-out",
            )


def checked_seed(seed: Any, name: str = "seed") -> int:
    require(
        isinstance(seed, Integral) and not isinstance(seed, bool) and 0 <= int(seed) < 2**62,
        f"{name} is {seed!r}; it should be a whole number from 0 to 2**62 − 1",
    )
    return int(seed)
