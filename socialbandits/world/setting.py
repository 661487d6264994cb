"""A setting: the network, bandit, policies and rules of one simulation, checked together."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from math import gcd
from numbers import Integral
from typing import Any

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.limits import check_limit, check_memory
from socialbandits.core.randomness import GRAPH, GROUPS, fold, run_key, world_key
from socialbandits.errors import located, require, unknown
from socialbandits.world.bandit import Bandit
from socialbandits.world.draws import Draw
from socialbandits.world.groups import REST, Group, draw_membership, named_membership
from socialbandits.world.hooks import check_hook, check_no_outside_input, is_users_own
from socialbandits.world.module import Module
from socialbandits.world.modules import MODULES, module_keys
from socialbandits.world.network import Network
from socialbandits.world.observation import Observation, as_observation, counts_seen
from socialbandits.world.opening import opening_order
from socialbandits.world.policy import Policy, check_policy_object
from socialbandits.world.reward_ranges import check_reward_range, range_notices
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.runs import Runs
from socialbandits.world.traits import Traits, as_traits
from socialbandits.world.weights import NO_POOLING

_BYTES_PER_AGENT, _BYTES_PER_AGENT_AND_ARM, _BYTES_PER_EDGE = 260, 56, 70
_BYTES_PER_TRAIT, _BYTES_PER_AGENT_AND_MODULE = 32, 80


@dataclass(frozen=True, eq=False)
class Setting:
    """Holds all that a simulation needs but its size and seed, and checks that the parts fit."""

    network: Network
    bandit: Bandit
    policy: Policy
    groups: tuple[Group, ...] = ()
    rewiring: Rewiring | None = None
    forced: tuple[int, Policy] | None = None  # an intervention: this agent plays this policy
    traits: dict[str, Draw] = field(default_factory=dict)
    observation: Observation | None = None  # None if it has only defaults
    rules: Mapping[str, Any] = field(default_factory=dict)  # by a module's key, as "turnover"
    modules: list[Module] = field(init=False, repr=False)  # those that it has, in order

    def __post_init__(self) -> None:
        require(
            isinstance(self.bandit, Bandit),
            f"the bandit is {self.bandit!r}; give one such as Bernoulli([0.6, 0.4])",
        )
        require(all(isinstance(group, Group) for group in self.groups), "groups should be Groups")
        object.__setattr__(self, "traits", as_traits(self.traits))
        object.__setattr__(self, "observation", as_observation(self.observation))
        self._check_hooks()
        self._adapt_policies()
        agents, edges = self.network.size()
        check_limit("agents", agents)
        check_limit("edges", edges)
        object.__setattr__(self, "modules", [])
        self._check_memory()  # before any module builds the graph, and again after
        self._check_groups()
        require(self.network.sample.weight is None or not self.sees("rewards"), NO_POOLING)
        _ = self.camps
        self._find_modules()
        self._check_memory()
        _ = self._examples  # making them checks every draw

    @property
    def agents(self) -> int:
        """Return the number of agents in each run."""
        return self.network.size()[0]

    def has(self, effect: str) -> bool:
        """Return whether any module has an effect: an attribute of `Module`, as "moves_means"."""
        return any(getattr(module, effect) for module in self.modules)

    @property
    def rules_in_use(self) -> dict[str, Any]:
        """Return those of its `rules` that do something, unlike an activity of 1."""
        return {module.key: self.rules[module.key] for module in self.modules if module.key}

    @property
    def arcs_move_every(self) -> int:
        """Return n if arcs can move after every nth round, or 0 if they never do."""
        return gcd(*(module.moves_arcs_every for module in self.modules))

    @property
    def uses_arcs(self) -> bool:
        """Return whether a module works on the table of arcs."""
        return bool(self.arcs_move_every or self.has("is_channel") or self.has("lists_arcs"))

    @property
    def counts_seen(self) -> bool:
        """Return whether agents count only the plays that they saw, and not whole counts."""
        players_change, arcs_move = self.has("changes_players"), bool(self.arcs_move_every)
        return counts_seen(self.observation, players_change, arcs_move, self.has("lists_arcs"))

    @property
    def has_one_best(self) -> bool:
        """Return whether all the agents of a run have the same means, in every round."""
        return not (self.has("moves_means") or self.has("gives_own_means"))

    @property
    def sums_by_play(self) -> bool:
        """Return whether regret must be summed by play, since counts × gaps would not give it."""
        return not self.has_one_best or self.has("changes_players")

    @property
    def bytes_per_run(self) -> float:
        """Return an estimate of the memory that one run takes at its start."""
        agents, edges = self.network.size()
        if self.uses_arcs and self.network.kind == "clique":
            edges = agents**2 / 2
        arms = self.bandit.all_arms
        memory = 8 * max(policy.memory_size(arms) for policy in self.policies)
        per_agent = _BYTES_PER_AGENT + _BYTES_PER_AGENT_AND_ARM * arms + memory
        per_agent += _BYTES_PER_TRAIT * len(self._drawn().names)
        per_agent += _BYTES_PER_AGENT_AND_MODULE * len(self.modules)
        has_table = (self.uses_arcs or self.counts_seen) and not self.has("lists_arcs")
        per_edge = _BYTES_PER_EDGE * (2 if has_table else 1)
        return agents * per_agent + edges * per_edge

    def most_grown(self, rounds: int) -> int:
        """Return the most arcs that can be added to one run in so many rounds."""
        return sum(module.most_added(rounds) for module in self.modules)

    def bytes_after(self, rounds: int) -> float:
        """Return an estimate of one run's memory after so many rounds, with all possible growth."""
        of_modules = sum(module.bytes_per_run() for module in self.modules)
        return self.bytes_per_run + of_modules + _BYTES_PER_EDGE * self.most_grown(rounds)

    @property
    def group_names(self) -> list[str]:
        """Return the groups' names, then "rest", and then "forced" if there is an intervention."""
        names = [*(group.name for group in self.groups), REST]
        return [*names, "forced"] if self.forced else names

    @property
    def policies(self) -> list[Policy]:
        """Return the policy of each of `group_names`."""
        policies = [*(group.policy or self.policy for group in self.groups), self.policy]
        return [*policies, self.forced[1]] if self.forced else policies

    @property
    def hooked(self) -> list[Component]:
        """Return the parts that have hooks: the policies, the bandit, any rule and recommender."""
        of_modules = (part for module in self.modules for part in module.hooked())
        return [*self.policies, self.bandit, *of_modules]

    @property
    def users_parts(self) -> list[Component]:
        """Return the policies, bandit, rule or recommender that a user wrote."""
        return [part for part in self.hooked if is_users_own(part)]

    @cached_property
    def group_sizes(self) -> list[int]:
        """Return the number of agents in each group, and then in the rest."""
        sizes = []
        for group in self.groups:
            with located(f'group "{group.name}"'):
                sizes.append(group.size(self.network.sample))
        return [*sizes, self.agents - sum(sizes)]

    @cached_property
    def camps(self) -> list[str]:
        """Return the name of each camp of tastes, if there are any."""
        return self.bandit.tastes._names_in(self.network.sample) if self.bandit.tastes else []

    def camps_in(self, runs: Runs) -> np.ndarray | None:
        """Return each agent's place among `camps`, as [run, agent]; None if there are none."""
        return self.bandit.tastes._deal(runs, self.camps) if self.bandit.tastes else None

    @cached_property
    def _named(self) -> np.ndarray:
        """Return each agent's group number, for the groups picked by label or attribute."""
        return named_membership(self.groups, self.network.sample)

    @cached_property
    def differences(self) -> Traits:
        """Return the traits and drawn parameters by which its agents differ."""
        return self._drawn()

    def _drawn(self) -> Traits:
        """Return the traits of the setting and of the modules found so far."""
        of_modules = {k: v for module in self.modules for k, v in module.traits().items()}
        return Traits(self.traits | of_modules, self.policies)

    @property
    def attributes(self) -> set[str]:
        """Return the node attributes that pick agents, or give their camps and traits."""
        by = self.bandit.tastes and self.bandit.tastes.by
        return self.differences.attributes.union(
            [by] if by else (),
            *(group.where or () for group in self.groups),
            *(module.attributes() for module in self.modules),
        )

    @cached_property
    def _examples(self) -> list[Policy]:
        """Return the policies, with the extremes of any draws in place of them."""
        if not self.differences.names:
            return self.policies
        may_join = np.tile(self._named == len(self.groups), (len(self.policies), 1))
        for index, group in enumerate(self.groups):
            if group.nodes or group.where:
                may_join[index] = self._named == index
        return list(chain(*self.differences.examples(self.network.sample, may_join)))

    def sees(self, what: str) -> bool:
        """Return whether any policy is told `what`: "actions", "rewards" or "true means"."""
        return any(what in policy.sees() for policy in self.policies)

    def draw(self, seed: int, runs: Sequence[int], worlds: int = 1) -> Runs:
        """Draw the graphs, groups, traits and opening order of these runs.

        With several `worlds` to a start, that many runs in a row share one.
        """
        starts, numbers = np.divmod(np.array(runs, np.int64), worlds)
        keys = run_key(seed, starts)
        graphs = list(map(cache(self.network.graph), fold(keys, GRAPH).tolist()))
        membership = np.zeros((len(keys), self.agents), np.int32)
        for run, key in enumerate(keys.tolist() if self.groups else ()):
            graph = graphs[run]
            named = self._named
            if self.network.random and any(group.where for group in self.groups):
                named = named_membership(self.groups, graph)
                require(
                    (np.sort(named) == np.sort(self._named)).all(),
                    "a group picked by attribute should be of one size in every run",
                )
            membership[run] = draw_membership(self.groups, named, graph, fold(key, GROUPS))
        seats = membership.copy() if self.forced else membership
        if self.forced:
            membership[:, self.forced[0]] = len(self.groups) + 1
        if self.network.random and self.differences.attributes:
            for graph, groups in zip(graphs, membership, strict=True):
                self.differences.examples(graph, groups == np.arange(len(self.policies))[:, None])
        traits = self.differences.values(keys, graphs, membership)
        luck = np.array(list(map(world_key, keys.tolist(), numbers.tolist())), np.int64)
        opening = self.opening(luck)
        return Runs(runs, keys, luck, graphs, membership, seats, traits, opening)

    def in_round(self, round_: int, runs: Runs) -> Runs:
        """Return the runs with the graphs of one round, which differ only with contacts."""
        if not (schedule := self.network.schedule):
            return runs
        return replace(runs, graphs=schedule.graphs_in(round_, runs.start_keys))

    def over(self, rounds: int, runs: Runs) -> Runs:
        """Return the runs as measures see them: contacts link all who meet in so many rounds."""
        if not (schedule := self.network.schedule):
            return runs
        graphs = [schedule.graph_until(rounds, key) for key in runs.start_keys.tolist()]
        return replace(runs, graphs=graphs)

    def opening(self, run_keys: Any) -> np.ndarray:
        """Return the order in which each run's agents first try the arms, as [run, place]."""
        bandit = self.bandit
        # Arms that are drawn alike, and that no policy names, are in a random order already.
        is_random = bandit._has_alike_arms() and not any(p._names_arms() for p in self.policies)
        is_shuffled = bandit.order == "shuffled" and not is_random
        return opening_order(run_keys, bandit.first_arms, bandit.all_arms, is_shuffled)

    def check_rounds(self, rounds: int | None) -> None:
        """Raise `InputError` unless everything can happen within so many rounds."""
        for policy in self._examples:
            policy.check_fit(self.bandit.all_arms, rounds)
        last = max(self.bandit.change_rounds, default=1)
        require(
            rounds is None or last <= rounds,
            f"the arms change at round {last}, after the last round ({rounds}); "
            "move the change or play more rounds",
        )
        for module in self.modules:
            module.check_rounds(rounds)

    def with_policies(self, change: Callable[[Policy], Policy]) -> "Setting":
        """Return the setting with each of its policies changed."""
        groups = (replace(each, policy=each.policy and change(each.policy)) for each in self.groups)
        return replace(self, policy=change(self.policy), groups=tuple(groups))

    def with_bandit(self, bandit: Bandit) -> "Setting":
        """Return the setting with other arms, for a run that has begun and has its own policies."""
        other = copy(self)
        vars(other).update(bandit=bandit, modules=[])
        check_hook(bandit, "pay", self.traits)
        for owner in MODULES:
            kept = (each for each in self.modules if type(each) is owner)
            is_of_arms = owner.moves_means or owner.gives_own_means
            other.modules.extend(filter(None, [owner.of(other)] if is_of_arms else kept))
        return other

    def settle_on(self, network: Network) -> None:
        """Keep only the network that one run has drawn, so that the setting can be pickled."""
        if self.network.random:
            vars(self).update(network=network)

    def notices(self, rounds: int | None = None) -> list[str]:
        """Return every distinct warning about its network, arms, policies and modules."""
        own = []
        for policy in self._examples:
            own += (
                policy.notices()
                + policy._notices_on(self.bandit)
                + range_notices(policy, self.bandit)
            )
        own += [notice for module in self.modules for notice in module.notices()]
        own += [x for module in self.modules if rounds for x in module.notices_over(rounds)]
        return list(dict.fromkeys([*self.network.sample.notices, *self.bandit.notices(), *own]))

    def content(self) -> list[Any]:
        """Return all that decides its runs, for a fingerprint.

        Raises `Unidentifiable` if a hook reads a file or the environment.
        """
        check_no_outside_input(self.hooked)
        parts: list[Any] = [self.network, self.bandit, *self.policies, *self.groups, self.rewiring]
        parts += [self.observation] if self.observation else []
        content = [self.forced and self.forced[0], *(part and part.content() for part in parts)]
        for name, value in chain(self.traits.items(), self.rules_in_use.items()):
            content.append((name, value.content() if isinstance(value, Component) else value))
        return content

    def _check_hooks(self) -> None:
        """Raise `InputError` unless the hooks of every part are sound, and suit the arms."""
        for policy in self.policies:
            check_policy_object(policy, self.traits)
            check_reward_range(policy, self.bandit)
        require(hasattr(self.bandit, "pay"), f"{type(self.bandit).__name__} needs a method pay")
        check_hook(self.bandit, "pay", self.traits)

    def _check_memory(self) -> None:
        """Raise `InputError` unless there is memory for one run."""
        if (needed := self.bytes_per_run) > 50e6:
            check_memory(needed, "one run", "use fewer agents, edges or arms")

    def _find_modules(self) -> None:
        """List the modules that it has, each of which checks its own keys."""
        given = {key: value for key, value in self.rules.items() if value is not None}
        rules = {
            k: float(v) if isinstance(v, np.floating | np.integer) else v for k, v in given.items()
        }
        object.__setattr__(self, "rules", rules)
        for key in rules:
            if key not in module_keys():
                raise unknown("key", key, module_keys())
        for owner in MODULES:
            if module := owner.of(self):
                self.modules.append(module)

    def _adapt_policies(self) -> None:
        """Replace each policy by its form for this bandit, such as a replay with its rewards."""
        bandit = self.bandit
        groups = (replace(x, policy=x.policy and x.policy._for_bandit(bandit)) for x in self.groups)
        object.__setattr__(self, "groups", tuple(groups))
        object.__setattr__(self, "policy", self.policy._for_bandit(bandit))
        if self.forced:
            object.__setattr__(self, "forced", (self.forced[0], self.forced[1]._for_bandit(bandit)))

    def _check_groups(self) -> None:
        """Raise `InputError` unless the groups fit the network."""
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


def checked_seed(seed: Any, name: str = "seed") -> int:
    """Return a seed as an int, or raise `InputError` unless it is whole, from 0 and below 2⁶²."""
    require(
        isinstance(seed, Integral) and not isinstance(seed, bool) and 0 <= int(seed) < 2**62,
        f"{name} is {seed!r}; it should be a whole number from 0 to 2**62 − 1",
    )
    return int(seed)
