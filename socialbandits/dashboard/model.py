"""The Mesa model behind the dashboard's controls."""

import os
from dataclasses import replace
from functools import cache
from typing import Any

import mesa
import numpy as np

from socialbandits.errors import InputError, require
from socialbandits.measures.portrait import MOST_AGENTS
from socialbandits.model.batch import build_model
from socialbandits.networks import as_network
from socialbandits.plots.networks import lay_out
from socialbandits.policies import Policy
from socialbandits.policies.ucb import UCB
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition
from socialbandits.world.attention import Rewiring
from socialbandits.world.payouts import Bernoulli
from socialbandits.world.rules import Rule
from socialbandits.world.setting import Setting, checked_seed

SCENARIO_VARIABLE = "SOCIALBANDITS_DASHBOARD_SCENARIO"
OWN, NO_REWIRING = "the controls below", "none"
_TOPOLOGIES = ["loop", "chain", "clique", "star", "erdos-renyi", "barabasi-albert"]
_TOPOLOGIES += ["watts-strogatz", "random-out"]


@cache
def scenario_conditions() -> dict[str, Condition]:
    """The conditions that are small enough to watch, networked ones first."""
    if not (scenario := os.environ.get(SCENARIO_VARIABLE)):
        return {}
    small = [each for each in read_study(scenario).conditions if each.setting.agents <= MOST_AGENTS]
    require(small, f"the dashboard shows at most {MOST_AGENTS} agents, and {scenario} has more")
    return {each.label: each for each in sorted(small, key=lambda each: each.setting.agents == 1)}


def controls() -> dict[str, dict[str, Any]]:
    def select(label: str, values: list[str], value: str | None = None) -> dict[str, Any]:
        return {"type": "Select", "label": label, "values": values, "value": value or values[0]}

    conditions = scenario_conditions()
    policies = [kind for kind, policy in Policy.kinds().items() if not policy.scripted]
    rules = [kind for kind, rule in Rule.kinds().items() if not rule.parameters()]
    rewirings = [f"{rule}, {who}" for rule in rules for who in ("anyone", "friends-of-friends")]
    seed = next(iter(conditions.values())).size.seed if conditions else 0
    return (
        {"condition": select("Take the setting from", [*conditions, OWN])} if conditions else {}
    ) | {
        "topology": select("Topology", _TOPOLOGIES, "barabasi-albert"),
        "size": {
            "type": "SliderInt",
            "label": "Agents",
            "value": 20,
            "min": 5,
            "max": 100,
            "step": 1,
        },
        "policy": select("Policy", policies, "target-ucb"),
        "arms": {
            "type": "InputText",
            "label": "Arms: their means, or a count",
            "value": "0.6 0.5 0.4",
        },
        "rewiring": select("Rewiring", [NO_REWIRING, *rewirings]),
        "study_seed": {"type": "InputText", "label": "Seed", "value": str(seed)},
    }


def _setting(topology: str, size: int, policy: str, arms: str, rewiring: str) -> Setting:
    words = arms.replace(",", " ").split()
    try:
        count = len(words) == 1 and words[0].isdecimal()
        bandit = Bernoulli(arms=int(words[0])) if count else Bernoulli(tuple(map(float, words)))
    except InputError:
        raise
    except ValueError:
        raise InputError(f'the arms are "{arms}"; give means such as 0.6 0.4, or a count') from None
    require(bandit.all_arms <= 30, "the dashboard shows at most 30 arms")
    rule, _, candidates = rewiring.partition(", ")
    moving = Rewiring(rule, candidates=candidates, one_way=True) if candidates else None
    network = as_network({"kind": topology, "agents": size})
    return Setting(network, bandit, Policy.of_kind(policy)(), (), moving)


class Watched(mesa.Model):
    """A `SocialBanditModel`, beside as many lone UCB learners who get the same draws.

    Its arguments are the values of `controls`. If they cannot be used, `problem` says why.
    """

    def __init__(
        self,
        topology: str = "loop",
        size: int = 20,
        policy: str = "target-ucb",
        arms: str = "2",
        rewiring: str = NO_REWIRING,
        study_seed: str = "0",
        condition: str = OWN,
    ) -> None:
        super().__init__(rng=0)
        self.problem, self.last_round = "", None
        self.regret: list[tuple[float, float]] = []
        self.shares: list[np.ndarray] = []
        try:
            text = study_seed.strip()
            seed = checked_seed(int(text) if text.isdecimal() else text)
            if condition == OWN:
                setting = _setting(topology, size, policy, arms, rewiring)
            else:
                setting = scenario_conditions()[condition].setting
                self.last_round = scenario_conditions()[condition].size.rounds
        except InputError as error:
            self.problem, self.running = str(error), False
            return
        alone = as_network({"kind": "alone", "agents": setting.agents})
        self.social = build_model(setting, seed, 0)
        self.lone = build_model(Setting(alone, _known_to_all(setting), UCB()), seed, 0)
        self.social.collecting = self.lone.collecting = False
        self.directed = bool(setting.rewiring or setting.network.sample.directed)
        self.positions = lay_out(setting.agents, self.arcs())

    def step(self) -> None:
        if not self.running:
            return
        try:
            self.social.step()
        except InputError as error:
            self.problem, self.running = str(error), False
            return
        self.lone.step()
        learners = [a for a in self.social.agents if not a.policy.scripted] or self.social.agents
        means = (np.mean([agent.regret for agent in each]) for each in (learners, self.lone.agents))
        self.regret.append(tuple(means))
        actions = [agent.action for agent in self.social.agents]
        self.shares.append(np.bincount(actions, minlength=len(self.social.means)) / len(actions))
        self.running = self.social.round != self.last_round

    def arcs(self) -> np.ndarray:
        pairs = [(a.number, other.number) for a in self.social.agents for other in a.neighbours]
        return np.array(pairs, int).reshape(-1, 2)


def _known_to_all(setting: Setting) -> Any:
    """A lone learner has nobody to hear of a new arm from, so it is told."""
    if not (new_arm := setting.bandit.new_arm):
        return setting.bandit
    return replace(setting.bandit, new_arm=type(new_arm)(new_arm.mean, new_arm.round, share=1.0))
