"""Rewiring: when agents may change whom they watch, and on what terms."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isfunction
from math import log
from typing import Any, Literal, NamedTuple

from socialbandits.core.components import Component, Count, implied
from socialbandits.core.graph import Graph
from socialbandits.errors import InputError, require, unknown
from socialbandits.world.hooks import check_hook
from socialbandits.world.recommenders import Popular, Recommender, recommender_from
from socialbandits.world.rewiring_rules import ByTrait, RandomGrowthRule, RandomRule, Rule
from socialbandits.world.weights import NO_REWIRING

CANDIDATES = ("anyone", "friends-of-friends", "popular")
_LARGEST_LOG = 700  # of a float


class RewiringTerms(NamedTuple):
    """Holds a `Rewiring` as the plain numbers that both engines work with."""

    agents: int
    arms: int  # an agent revises only once it has played so often
    first: int  # the first round that rewiring follows
    every: int
    among_friends: bool
    grows: bool
    most: int


@dataclass(frozen=True)
class Rewiring(Component):
    """Lets agents change whom they watch: every so often, all are offered a candidate at once.

    Attributes:
        rule: `"agreement"`, `"popularity"`, `"reward"`, `"random"`, a table such as
            `{"kind": "trait", "name": "quality"}`, or your own `Rule`.
        every: Offers follow the rounds divisible by this, once each arm has been tried.
        candidates: `"anyone"`; `"friends-of-friends"`, a random neighbour's random neighbour;
            `"popular"`; or a function that gives an agent's exposure from the inputs it names.
        one_way: Needed on an undirected graph: each edge becomes two arcs that move apart.
        exponent: With `"popular"`, exposure is (followers + 1) to this power; by default 1.
        moves: `"swap"` replaces the worst neighbour by a better candidate. `"grow"` adds a
            candidate who is better than the best, or any if the agent watches nobody.
        most: With `"grow"`, an agent who watches so many drops its worst to make room.

    Examples:
        >>> import socialbandits as sb
        >>> rewiring = sb.Rewiring("agreement", every=5, candidates="friends-of-friends")
    """

    role = "rewiring"
    rule: Any = field(default="agreement")
    every: Count = 10
    candidates: Any = field(default="anyone")
    one_way: bool = False
    exponent: float | None = implied(when=("candidates", "popular"))
    moves: Literal["swap", "grow"] = "swap"
    most: Count | None = implied(when=("moves", "grow"))

    def validate(self) -> None:
        """Build the rule from its name or table, and raise `InputError` if the keys conflict."""
        if isinstance(self.rule, str | Mapping):
            table = {"kind": self.rule} if isinstance(self.rule, str) else dict(self.rule)
            object.__setattr__(
                self, "rule", Rule.of_kind(table.pop("kind", None)).from_table(table)
            )
        require(
            isinstance(self.rule, Rule) and hasattr(self.rule, "worth"),
            f"rewiring.rule is {self.rule!r}; give a name, or a Rule with a method worth",
        )
        require(
            isfunction(self.candidates) or self.candidates in CANDIDATES,
            f"rewiring.candidates is {self.candidates!r}; it should be {', '.join(CANDIDATES)}, "
            'or a plain function that gives an agent\'s exposure, as in "my_file.py:exposure"',
        )
        require(
            self.exponent is None or self.candidates == "popular",
            'rewiring.exponent belongs to candidates = "popular"; set that, or leave it out',
        )
        require(
            self.most is None or self.grows,
            'rewiring.most caps attention that grows; set moves = "grow", or leave it out',
        )
        _ = self.recommender

    def to_table(self) -> dict[str, Any]:
        """Return its keys as a scenario gives them, with a user's recommender by name."""
        table = super().to_table()
        if isfunction(self.candidates):
            table["candidates"] = f"python:{self.candidates.__name__}"
        return table

    @property
    def grows(self) -> bool:
        """Return whether agents add neighbours, and do not just swap them."""
        return self.moves == "grow"

    @cached_property
    def active_rule(self) -> Rule:
        """Return the rule whose `worth` is called; "random" has a form of its own for growth."""
        return RandomGrowthRule() if self.grows and type(self.rule) is RandomRule else self.rule

    @cached_property
    def recommender(self) -> Recommender | None:
        """Return the recommender that weights the offers, or None if there is none."""
        if self.candidates == "popular":
            return Popular(1.0 if self.exponent is None else self.exponent)
        return recommender_from(self.candidates) if isfunction(self.candidates) else None

    @property
    def hooked(self) -> list[Any]:
        """Return its parts that have hooks: the rule, and then any recommender."""
        return [self.active_rule, self.recommender] if self.recommender else [self.active_rule]

    def first_round(self, arms: int) -> int:
        """Return the first round that offers follow: the least multiple of `every` ≥ `arms`."""
        return -(-arms // self.every) * self.every

    def terms(self, agents: int, arms: int) -> RewiringTerms:
        """Return its settings as plain numbers, for so many agents and arms."""
        among_friends, most = self.candidates == "friends-of-friends", self.most or agents
        first, most = self.first_round(arms), min(most, agents)
        return RewiringTerms(agents, arms, first, self.every, among_friends, self.grows, most)

    def most_added(self, agents: int, steps: int) -> int:
        """Return the most arcs that one agent can gain in so many rewiring steps."""
        return min(steps, self.most or agents, agents - 1) if self.grows else 0

    def check_fit(self, agents: int, traits: Collection[str]) -> None:
        """Raise `InputError` unless its hooks can work on so many agents, with those traits."""
        if isinstance(self.rule, ByTrait) and self.rule.name not in traits:
            raise InputError(
                f"rewiring.rule.name: {unknown('trait', self.rule.name, traits)} "
                '(A trait must first be declared, as in traits.quality = { draw = "uniform" }.)'
            )
        check_hook(self.active_rule, "worth", traits)
        if self.recommender:
            check_hook(self.recommender, "exposure", traits)
        largest = _LARGEST_LOG / log(max(2, agents)) - 1
        require(
            abs(self.exponent or 0) <= largest,
            f"rewiring.exponent is {self.exponent}, which could take an exposure beyond what a "
            f"number can hold; with {agents:,} agents, keep it within ±{int(largest)}",
        )

    def check_start(self, graph: Graph, is_random: bool) -> None:
        """Raise `InputError` unless rewiring can start from this graph."""
        require(graph.agents > 1, "rewiring needs a network; add one such as random-out")
        require(graph.weight is None, NO_REWIRING)
        is_empty = graph.edges == 0 and not is_random
        if is_empty and self.grows:
            require(
                self.candidates != "friends-of-friends",
                "nobody watches anyone at the start, so there are no friends of friends to offer; "
                "choose other rewiring.candidates",
            )
        elif not (graph.directed or self.one_way):
            raise InputError(
                'nobody watches anyone, so there is nothing to swap; set moves = "grow" in rewiring'
                if is_empty
                else "rewiring moves one-way attention, and this network is undirected; set "
                "one_way = true in rewiring to treat each edge as two arcs, or use random-out"
            )

    def notices(self, graph: Graph) -> list[str]:
        """Return any warnings about rewiring from this graph."""
        if self.most and (graph.degrees() > self.most).any():
            return [
                f"some agents start by watching more than rewiring.most ({self.most}); they keep "
                "that number, and drop one neighbour for each that they add"
            ]
        if graph.edges:
            return []
        if self.candidates == "friends-of-friends":
            return ["nobody watches anyone, so there are no friends of friends to offer"]
        if not self.grows:
            return ['nobody watches anyone, so nobody can swap; moves = "grow" would let them']
        return []
