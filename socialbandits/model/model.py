"""The Mesa model."""

from collections.abc import Sequence
from operator import itemgetter
from statistics import fmean
from typing import Any

import mesa
import networkx as nx
import numpy as np

from socialbandits.bandits import Bandit, gaps_of
from socialbandits.errors import InputError
from socialbandits.groups import Group, as_groups
from socialbandits.hooks import inputs_of, returned_bad_arm
from socialbandits.model.agent import BanditAgent
from socialbandits.networks import as_network
from socialbandits.policies.contract import Policy
from socialbandits.policies.mind import Mind
from socialbandits.randomness import REWARDS, agent_key, fold
from socialbandits.rewiring import Rewiring
from socialbandits.setting import Setting, checked_seed

_WHOLE = (int, np.integer)


class SocialBanditModel(mesa.Model):
    """Agents on a graph who face one bandit and see each other's actions.

    It plays exactly run number `run` of `simulate` with the same arguments and seed.

    Args:
        network: A networkx graph, or any other form that `simulate` takes.
        bandit: The arms, such as `Bernoulli([0.6, 0.4])`.
        policy: The policy of every agent in no group.
        groups: Agents with policies of their own.
        rewiring: How agents change whom they watch.
        weight: The edge attribute to weigh neighbours by.
        seed: The seed of the study.
        run: Which of its runs this is, from 0.
        agent_class: A subclass of `BanditAgent`.

    Attributes:
        round: The number of rounds played.
        means: The arms' true means now.
        datacollector: After each round: the mean `regret` and `best_arm_share`, and each
            agent's `label`, `action`, `reward` and `regret`.
        collecting: Set it to False to skip that collection.
    """

    agent_class: type[BanditAgent] = BanditAgent

    def __init__(
        self,
        network: Any,
        bandit: Bandit,
        policy: Policy,
        *,
        groups: Sequence[Group] = (),
        rewiring: Rewiring | None = None,
        weight: str | bool | None = None,
        seed: int = 0,
        run: int = 0,
        agent_class: type[BanditAgent] | None = None,
    ) -> None:
        setting = Setting(as_network(network, weight), bandit, policy, as_groups(groups), rewiring)
        setting.check_rounds(None)
        drawn = setting.draw(checked_seed(seed), [checked_seed(run, "run")])
        self._run_key = int(drawn.keys[0])
        super().__init__(rng=self._run_key)
        self.bandit, self.rewiring = bandit, rewiring
        self.round, self.collecting = 0, True
        self._start, self._knowers = drawn.graphs[0], drawn.knowers[0].tolist()
        self._turning_points = set(bandit.turning_points)
        self._pay = bandit.pay  # type: ignore[attr-defined]
        self._pay_inputs = itemgetter(*inputs_of(type(bandit), "pay"))
        self._reward_keys = agent_key(self._run_key, REWARDS, np.arange(setting.agents)).tolist()
        names, policies = setting.group_names, setting.policies
        seats = zip(self._start.labels.tolist(), drawn.membership[0].tolist(), strict=True)
        self._by_number = [
            (agent_class or self.agent_class)(self, number, label, names[group], policies[group])
            for number, (label, group) in enumerate(seats)
        ]
        self._connect()
        self._set_means(1)
        self.datacollector = mesa.DataCollector(
            model_reporters={"regret": _mean_regret, "best_arm_share": _best_arm_share},
            agent_reporters={name: name for name in ("label", "action", "reward", "regret")},
        )

    def step(self) -> None:
        """Play one round."""
        self._open_round()
        self.agents.do("choose")
        self.agents.do("learn")
        self.agents.do("observe")
        self._rewire()
        if self.collecting:
            self.datacollector.collect(self)

    def pull(self, agent: BanditAgent) -> float:
        """The reward for the agent's action in this round. It adds to the agent's regret."""
        arm = agent.action
        if not (isinstance(arm, _WHOLE) and 0 <= arm < len(self._gaps)):
            problem = returned_bad_arm(arm, len(self._gaps))
            raise InputError(
                f'{type(agent).__name__} "{agent.label}" {problem} in round {self.round}'
            )
        agent.regret += self._gaps[arm]
        key = fold(self._reward_keys[agent.number], self.round)
        return self._pay(*self._pay_inputs({"true_mean": self.means[arm], "arm": arm, "key": key}))

    @property
    def graph(self) -> nx.DiGraph:
        """A copy of who watches whom now: an edge u → v means that u watches v."""
        graph = nx.DiGraph()
        graph.add_nodes_from((agent.label, {"agent": agent}) for agent in self._by_number)
        for agent in self._by_number:
            graph.add_edges_from((agent.label, other.label) for other in agent.neighbours)
        return graph

    def _force(self, number: int, policy: Policy) -> None:
        """Before round 1, give one agent another policy and change nothing else."""
        agent = self._by_number[number]
        agent.policy, agent.mind = policy, Mind(policy, self.bandit.all_arms, self._run_key, number)
        agent.mind.arms = self.bandit.first_arms
        self._connect()
        self._set_means(1)

    def _connect(self) -> None:
        (watcher, watched), weights = self._start.arcs(), self._start.arc_weights()
        order = np.lexsort((watched, watcher))
        rows = np.split(order, np.cumsum(self._start.degrees())[:-1])
        for agent, arcs in zip(self._by_number, rows, strict=True):
            others = [self._by_number[other] for other in watched[arcs]]
            agent.watch(others, None if weights is None else weights[arcs].tolist())

    def _set_means(self, round_: int) -> None:
        means = self.bandit.means_at(round_, np.array([self._run_key]))[0]
        self.means: tuple[float, ...] = tuple(means.tolist())
        self._gaps = gaps_of(means).tolist()
        for agent in self._by_number:
            if "true means" in agent.policy.sees():
                agent.mind.true_mean = self.means

    def _open_round(self) -> None:
        self.round += 1
        if self.round in self._turning_points:
            self._set_means(self.round)
        if self.bandit.new_arm and self.round >= self.bandit.new_arm.round:
            for agent, told in zip(self._by_number, self._knowers, strict=True):
                if told or agent.mind.watched[-1] > 0:
                    agent.mind.arms = self.bandit.all_arms

    def _rewire(self) -> None:
        rewiring = self.rewiring
        if rewiring and self.round % rewiring.every == 0 and self.round >= self.bandit.first_arms:
            self.agents.do("_find_candidate", rewiring.candidates == "friends-of-friends")
            self.agents.do("_consider_swap", rewiring.rule)


def _mean_regret(model: SocialBanditModel) -> float:
    return fmean([agent.regret for agent in model._by_number])


def _best_arm_share(model: SocialBanditModel) -> float:
    return fmean([model._gaps[agent.action] == 0 for agent in model._by_number])
