"""The Mesa model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import mesa
import networkx as nx
import numpy as np

from socialbandits.core.randomness import fold, world_key
from socialbandits.errors import InputError, notify, require
from socialbandits.model.agent import BanditAgent
from socialbandits.model.data_collection import new_collector
from socialbandits.model.mesa_versions import (
    OMITTED,
    align_for_batch_run,
    chosen_seed,
)
from socialbandits.model.neighbours import connect
from socialbandits.model.rewiring import RewiringStep
from socialbandits.model.space import NetworkView
from socialbandits.model.wrapping import as_a_round, wrap_override
from socialbandits.networks import as_network
from socialbandits.world.bandit import Bandit, hears_of_new_arm
from socialbandits.world.groups import Group, as_groups
from socialbandits.world.hooks import check_hook, returned_bad_arm
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import Observation
from socialbandits.world.pay_audit import check_pay
from socialbandits.world.policy import Policy, for_agent
from socialbandits.world.regret import gaps_of
from socialbandits.world.reward_ranges import check_reward_range
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.rewiring_step import rewires_after
from socialbandits.world.setting import Setting, checked_seed
from socialbandits.world.traits import as_traits

_WHOLE = (int, np.integer)
_READ_ONLY = {
    "round": "the first choice of each step moves it on, so leave that line out",
    "rewiring": "pass it when the model is made, or change arcs with agent.watch",
}
_GUARDED = {"means", "bandit", *_READ_ONLY}


class SocialBanditModel(mesa.Model):
    """Plays one run in Mesa: agents on a graph face one bandit, and see each other's actions.

    It plays exactly run number `run` of `simulate` with the same arguments and seed.

    Args:
        network: A networkx graph, or any other form that `simulate` takes.
        bandit: The arms, such as `Bernoulli([0.6, 0.4])`.
        policy: The policy of every agent in no group.
        groups: Agents with policies of their own.
        rewiring: How agents change whom they watch.
        traits: Names, each with the `Draw` of a number for every agent.
        observation: How well agents see their neighbours; by default, perfectly.
        weight: The edge attribute to weigh neighbours by.
        seed: The seed of the study. None draws a fresh one.
        run: Which of its runs this is, from 0.
        world: Which of that run's parallel worlds this is; 0 is the run itself.
        agent_class: A subclass of `BanditAgent`.
        rng: Mesa's name for `seed`. It may also be a NumPy generator.

    Attributes:
        round: The number of rounds played, counting one that is under way.
        seed: The seed in use, which is worth keeping if it was drawn afresh.
        means: The arms' true means now. Assign others to change rewards and regret.
        datacollector: After each round: the mean `regret` (also as `mean_regret`) and
            `best_arm_share`, and each agent's `label`, `action`, `reward` and `regret`.
        collecting: Set it to False to skip that collection.

    Examples:
        >>> import networkx as nx
        >>> import socialbandits as sb
        >>> model = sb.SocialBanditModel(nx.cycle_graph(4), sb.Bernoulli([1, 0]), sb.Stubborn(1))
        >>> model.step()
        >>> model.round, [agent.regret for agent in model.agents]
        (1, [1.0, 1.0, 1.0, 1.0])
    """

    agent_class: type[BanditAgent] = BanditAgent
    _is_built = False
    _is_round_due = False  # from the start of a step until its round is closed
    _probes_pay = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Make a subclass's own `step` close the round when it returns."""
        super().__init_subclass__(**kwargs)
        wrap_override(cls, "step", as_a_round)

    def __init__(
        self,
        network: Any,
        bandit: Bandit,
        policy: Policy,
        *,
        groups: Sequence[Group] = (),
        rewiring: Rewiring | None = None,
        weight: str | bool | None = None,
        seed: int | None = OMITTED,
        run: int = 0,
        agent_class: type[BanditAgent] | None = None,
        rng: Any = OMITTED,
        traits: Mapping[str, Any] | None = None,
        observation: Observation | None = None,
        world: int = 0,
    ) -> None:
        parts = as_network(network, weight), bandit, policy, as_groups(groups), rewiring
        setting = Setting(*parts, traits=as_traits(traits), observation=observation)
        setting.check_rounds(None)
        self.seed = chosen_seed(seed, rng)
        drawn = setting.draw(self.seed, [checked_seed(run, "run")])
        self._start_key = int(drawn.keys[0])
        self._run_key = world_key(self._start_key, checked_seed(world, "world"))
        super().__init__(rng=self._run_key)
        self.bandit, self.rewiring = bandit, rewiring
        self._observation = setting.observation
        self._opening = tuple(setting.opening([self._run_key])[0].tolist())
        self._traits = [drawn.traits_of(0, number) for number in range(setting.agents)]
        self.round, self.collecting = 0, True
        self._is_open = False
        self._told = set(np.flatnonzero(drawn.knowers[0]).tolist())
        self._notices: list[str] = []
        self._is_quiet = self._arcs_moved = False
        self._by_number: list[BanditAgent] = []
        self.means: Sequence[float] = bandit.checked_means(self._scheduled_means(bandit, 1), 0)
        self._assigned_means = self.means
        self._update_gaps()
        self._closed_gaps = self._gaps  # those of the latest closed round
        names, policies, graph = setting.group_names, setting.policies, drawn.graphs[0]
        agents = zip(graph.labels.tolist(), drawn.membership[0].tolist(), strict=True)
        for number, (label, group) in enumerate(agents):
            own = for_agent(policies[group], self._traits[number])
            (agent_class or self.agent_class)(self, number, label, names[group], own)
        require(
            not self._arcs_moved,
            "an agent cannot watch or leave in its __init__, before the others exist; "
            "do it in the model's __init__",
        )
        self._first_graph = graph
        connect(self._by_number, graph)
        self._arcs_moved = False
        self.datacollector = new_collector()
        self._is_built = True

    @as_a_round
    def step(self) -> None:
        """Play one round: all agents choose, then learn, then observe."""
        self._open_round()
        self.agents.do("choose")
        self.agents.do("learn")
        self.agents.do("observe")
        self._close_round()

    def pull(self, agent: BanditAgent) -> float:
        """Play the agent's `action` in this round, and add what that loses to its regret.

        Args:
            agent: The agent who plays. It should keep the result in its `reward`.

        Returns:
            The reward. Pulling the same arm again in one round gives the same draw.
        """
        self._open_round()
        arm, record = self._checked_action(agent), agent._play_record
        if record.entered != self.round:
            record.enter(self.round, arm, self._gaps[arm], agent.policy.kind)
        elif record.arm != arm:
            raise self._error(
                agent, f"pulled arm {record.arm} and then arm {arm}, but has one play"
            )
        key = fold(record.reward_key, self.round)
        drawn = self.bandit.reward(agent.mind, arm, self.means, key)
        record.paid = agent._repay(self.round, arm, drawn) if agent._repay else drawn
        return record.paid

    def deregister_agent(self, agent: Any) -> None:
        """Take an agent out of the model and its network. Mesa calls this from `agent.remove()`.

        Args:
            agent: The agent who leaves.
        """
        if self._has(agent):
            agent._leave()
        super().deregister_agent(agent)

    @property
    def graph(self) -> nx.DiGraph:
        """Return a copy of who watches whom now, in which an edge u → v means that u watches v."""
        graph = nx.DiGraph()
        graph.add_nodes_from((agent.label, {"agent": agent}) for agent in self._present())
        for agent in self._present():
            graph.add_edges_from((agent.label, other.label) for other in agent.neighbours)
        return graph

    @cached_property
    def grid(self) -> NetworkView:
        """Return who watches whom as a read-only Mesa `Network`, for Mesa's own drawing."""
        if "space" in vars(self):
            raise AttributeError("this model has a space of its own, which Mesa should draw")
        return NetworkView(self._by_number, self.random)

    def __setattr__(self, name: str, value: Any) -> None:
        """Set an attribute. New means or a new bandit take effect; a new round or rewiring is
        refused.
        """
        if not (self._is_built and name in _GUARDED):
            super().__setattr__(name, value)
        elif name == "means":
            super().__setattr__(name, self.bandit.checked_means(value, self.round))
            self._assigned_means = value
            self._update_gaps()
        elif name == "bandit":
            self._check_bandit(value)
            super().__setattr__(name, value)
            self.means = self._scheduled_means(value, self.round)
        else:
            raise InputError(f"model.{name} cannot be set; {_READ_ONLY[name]}")

    def _check_bandit(self, bandit: Any) -> None:
        """Raise `InputError` unless this bandit can take the place of the present one."""
        require(
            isinstance(bandit, Bandit)
            and (bandit.first_arms, bandit.new_arm)
            == (self.bandit.first_arms, self.bandit.new_arm),
            "another bandit must have as many arms, and the same new arm, as the first",
        )
        check_hook(bandit, "pay", self._traits[0])
        for agent in self._by_number:
            check_reward_range(agent.policy, bandit)
        check_pay(bandit, self._scheduled_means(bandit, 1), self._traits)

    # A round

    def _open_round(self) -> None:
        """Start the next round unless one is open: move the means, and spread word of a new arm."""
        self._follow_means()
        if self._is_open:
            return
        if self._probes_pay and self.round == 0:
            check_pay(self.bandit, self.means, self._traits)
        self._is_open = True
        t = self.round + 1
        super().__setattr__("round", t)
        if t == 1:
            align_for_batch_run(self.datacollector)
        if self.bandit.drifts or t in self.bandit.change_rounds:
            path = self.bandit.means_through(
                np.array([self.means]), t, t, np.array([self._run_key])
            )
            self.means = tuple(path[0, 0].tolist())
        if new_arm := self.bandit.new_arm:
            for agent in self._present():
                is_told, watched = agent.number in self._told, agent.mind.watched[-1]
                if hears_of_new_arm(t, new_arm.round, is_told, watched):
                    agent.mind.arms = self.bandit.all_arms

    def _before_choice(self, agent: BanditAgent) -> None:
        """Open the round if need be; raise `InputError` if the agent cannot choose in it."""
        if not (self._is_open or self._is_round_due):
            raise InputError(
                f'{type(agent).__name__} "{agent.label}" chose between two rounds, which would '
                "start another; to see what it would play, call agent.mind.preview().choose()"
            )
        self._open_round()
        if agent._play_record.entered == self.round:
            raise self._error(agent, "chose again after its play; let each step be one round,")

    def _close_round(self, collect: bool = True) -> None:
        """Count every agent's play, rewire if that is due, and collect data."""
        self._follow_means()
        for agent in self._by_number:
            if agent._play_record.entered != self.round:
                self._enter_without_pull(agent)
            agent._end_round()
        self._is_open = self._is_round_due = False
        self._closed_gaps = self._gaps
        if rewiring := self.rewiring:
            terms = rewiring.terms(len(self._by_number), self.bandit.first_arms)
            if rewires_after(self.round, terms.first, terms.every):
                RewiringStep(self._by_number, terms, self._run_key, self.round).carry_out(rewiring)
        if collect and self.collecting:
            self.datacollector.collect(self)

    def _enter_without_pull(self, agent: BanditAgent) -> None:
        """Record the round of an agent who did not pull: it sat out, or its action is a play."""
        record = agent._play_record
        if not record.is_present or agent.action == NO_ARM:
            record.enter(self.round, NO_ARM, 0.0, agent.policy.kind)
            return
        if agent not in self.agents:
            raise self._error(agent, "was taken out of model.agents without agent.remove()")
        arm = self._checked_action(agent)
        record.enter(self.round, arm, self._gaps[arm], agent.policy.kind)
        self._notify(
            f"some {type(agent).__name__} did not call model.pull in a round, and its action "
            "still counts as a play; to sit a round out, set action = -1"
        )

    def _checked_action(self, agent: BanditAgent) -> int:
        """Return the agent's action; raise `InputError` if it is no arm or the agent has left."""
        arm, arms = agent.action, len(self._gaps)
        if not self._has(agent):
            raise self._error(agent, "is not in this model, but played")
        if not (isinstance(arm, _WHOLE) and 0 <= arm < arms):
            raise self._error(agent, returned_bad_arm(arm, arms))
        return int(arm)

    def _error(self, agent: BanditAgent, problem: str) -> InputError:
        """Return an error that names the agent, the problem and the round."""
        return InputError(f'{type(agent).__name__} "{agent.label}" {problem} in round {self.round}')

    # The arms

    def _scheduled_means(self, bandit: Bandit, round_: int) -> tuple[float, ...]:
        """Return the means that a bandit has in a round of this run, if none were assigned."""
        keys = np.array([[self._start_key], [self._run_key]])
        means = bandit.means_at(max(1, round_), *keys)
        return tuple(means[0].tolist())

    def _follow_means(self) -> None:
        """Take up any change made in place to the list or array that was assigned to `means`."""
        if tuple(self._assigned_means) != self.means:
            self.means = self._assigned_means

    def _update_gaps(self) -> None:
        """Work out each arm's regret from the means, and pass them to the agents who see them."""
        launched = self.bandit.arms_in(self.round)
        self._gaps: list[float] = gaps_of(np.array(self.means), launched).tolist()
        for agent in self._by_number:
            if agent._sees_means:
                agent.mind.true_mean = self.means

    # The agents

    def _number_agent(self, agent: BanditAgent, number: int) -> None:
        """Append an agent while the model is being built, or raise `InputError` after that."""
        require(
            number == len(self._by_number) and not self._is_built,
            "a model's agents are the nodes of its network, and none can be added; give a "
            "latecomer a node, and let it sit out with action = -1",
        )
        self._by_number.append(agent)

    def _has(self, agent: Any) -> bool:
        """Return whether this is an agent of this model who has not been removed."""
        return (
            isinstance(agent, BanditAgent) and agent.model is self and agent._play_record.is_present
        )

    def _present(self) -> list[BanditAgent]:
        """Return the agents who have not been removed, in order of number."""
        return [agent for agent in self._by_number if agent._play_record.is_present]

    def _arcs_changed(self, agent: BanditAgent) -> None:
        """Note that an agent's neighbours have changed, and update `grid` if it exists."""
        self._arcs_moved = True
        if isinstance(grid := vars(self).get("grid"), NetworkView):
            grid.follow(agent)

    def _notify(self, notice: str) -> None:
        """Keep a notice, and show it the first time unless a study is gathering them."""
        if notice not in self._notices:
            self._notices.append(notice)
            if not self._is_quiet:
                notify(notice)
