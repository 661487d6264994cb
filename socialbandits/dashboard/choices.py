"""What a visitor can choose to watch: a scenario's condition, or a setting of their own."""

import os
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple
from warnings import catch_warnings

from socialbandits.errors import InputError, Notice, notify, require
from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.network_snapshots import MOST_AGENTS
from socialbandits.world.bandit_kinds import Bernoulli
from socialbandits.world.observation import Observation
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.rewiring_rules import Rule
from socialbandits.world.setting import Setting, checked_seed

SCENARIO_VARIABLE = "SOCIALBANDITS_DASHBOARD_SCENARIO"
TRUST_VARIABLE = "SOCIALBANDITS_DASHBOARD_TRUSTS_CODE"
OWN, NO_REWIRING = "", "none"  # no condition has an empty name
TOPOLOGIES = ["loop", "chain", "clique", "star", "erdos-renyi", "barabasi-albert"]
TOPOLOGIES += ["watts-strogatz", "random-out"]
POLICIES = [kind for kind, policy in Policy.kinds().items() if not policy.scripted]
RULES = [NO_REWIRING, *(kind for kind, rule in Rule.kinds().items() if not rule.parameters())]
_MOST_ARMS = 30


class Offered(NamedTuple):
    """Holds the conditions of the server's scenario by label, and its notices."""

    conditions: dict[str, Condition]
    notices: list[str]


@cache
def offered() -> Offered:
    """Return the conditions of the scenario that the server was started with, if any."""
    if not (scenario := os.environ.get(SCENARIO_VARIABLE)):
        return Offered({}, [])
    with catch_warnings(record=True, action="always", category=Notice) as caught:
        study = read_study(scenario, trust_code=bool(os.environ.get(TRUST_VARIABLE)))
    said = [str(each.message) for each in caught if issubclass(each.category, Notice)]
    notify(*(notices := list(dict.fromkeys([*said, *study.notices]))))
    require(
        any(map(can_be_shown, study.conditions)),
        f"the dashboard shows at most {MOST_AGENTS} agents, and {scenario} has more",
    )
    return Offered({each.label: each for each in study.conditions}, notices)


def can_be_shown(condition: Condition) -> bool:
    """Return whether a condition has few enough agents to draw."""
    return condition.setting.agents <= MOST_AGENTS


@dataclass(frozen=True)
class Choices:
    """Holds the values of the controls. With a `condition`, only the seed counts besides."""

    condition: str = OWN
    seed: str = "0"
    topology: str = "barabasi-albert"
    agents: int = 20
    policy: str = "target-ucb"
    arms: str = "0.6 0.5 0.4"
    rule: str = NO_REWIRING
    candidates: str = "anyone"
    exponent: float = 1.0
    moves: str = "swap"
    chance: float = 1.0
    error: float = 0.0
    delay: int = 0

    def with_condition(self, label: str) -> "Choices":
        """Return the choices with another condition selected, and that condition's seed."""
        seed = self.seed if label == OWN else str(offered().conditions[label].size.seed)
        return replace(self, condition=label, seed=seed)

    def checked_seed(self) -> int:
        """Return the typed seed as a number, or raise `InputError`."""
        text = self.seed.strip()
        return checked_seed(int(text) if text.isdecimal() and len(text) < 20 else text[:40])

    def last_round(self) -> int | None:
        """Return the condition's number of rounds, or None for a visitor's own setting."""
        return None if self.condition == OWN else offered().conditions[self.condition].size.rounds

    def setting(self) -> Setting:
        """Return the chosen setting, or raise `InputError` if it cannot be shown."""
        if self.condition == OWN:
            return self._own_setting()
        condition = offered().conditions[self.condition]
        require(
            can_be_shown(condition),
            f'"{condition.label}" has {condition.setting.agents:,} agents, and the dashboard shows '
            f"at most {MOST_AGENTS}; choose another condition, or use `socialbandits run`",
        )
        return condition.setting

    def _own_setting(self) -> Setting:
        """Return the setting that the sliders and menus describe."""
        network = as_network({"kind": self.topology, "agents": self.agents})
        parts = network, _bandit(self.arms), Policy.of_kind(self.policy)()
        sight = Observation(self.chance, self.error, self.delay)
        if self.rule == NO_REWIRING:
            return Setting(*parts, observation=sight)
        table = {"rule": self.rule, "candidates": self.candidates, "moves": self.moves}
        recommender = {"exponent": self.exponent} if self.candidates == "popular" else {}
        rewiring = Rewiring.from_table(table | recommender | {"one_way": True})
        return Setting(*parts, rewiring=rewiring, observation=sight)


def first_choices() -> Choices:
    """Return the choices that a visitor starts with: the first condition with a network to show."""
    shown = [each for each in offered().conditions.values() if can_be_shown(each)]
    shown.sort(key=lambda each: each.setting.agents == 1)
    return Choices().with_condition(shown[0].label if shown else OWN)


def _bandit(arms: str) -> Bernoulli:
    """Return Bernoulli arms from typed means or a typed count, or raise `InputError`."""
    words = arms.replace(",", " ").split()
    try:
        count = len(words) == 1 and words[0].isdecimal()
        bandit = Bernoulli(arms=int(words[0])) if count else Bernoulli(tuple(map(float, words)))
    except InputError:
        raise
    except ValueError:
        raise InputError(f'the arms are "{arms}"; give means such as 0.6 0.4, or a count') from None
    require(bandit.all_arms <= _MOST_ARMS, f"the dashboard takes at most {_MOST_ARMS} arms")
    return bandit
