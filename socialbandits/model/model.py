"""The Mesa model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import mesa
import networkx as nx
import numpy as np

from socialbandits.core.randomness import fold, world_key
from socialbandits.errors import InputError, notify, require
from socialbandits.model.agent import BanditAgent
from socialbandits.model.data_collection import new_collector
from socialbandits.model.mesa_versions import OMITTED, align_for_batch_run, chosen_seed
from socialbandits.model.neighbours import connect, cut_off, meet, move
from socialbandits.model.place import Place
from socialbandits.model.space import NetworkView
from socialbandits.model.tables import Tables
from socialbandits.model.wrapping import as_a_round, wrap_override
from socialbandits.networks import as_network
from socialbandits.world.bandit import Bandit
from socialbandits.world.draws import Draw
from socialbandits.world.groups import Group, as_groups
from socialbandits.world.hooks import returned_bad_arm
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import Observation
from socialbandits.world.pay_audit import check_pay
from socialbandits.world.policy import Policy, for_agent
from socialbandits.world.reward_ranges import check_reward_range
from socialbandits.world.rewiring import Rewiring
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
        activity: The chance that an agent plays in a round, or a `Draw` of it; by default 1.
        turnover: The chance that an agent is replaced by a newcomer before a round.
        weight: The edge attribute to weigh neighbours by.
        seed: The seed of the study. None draws a fresh one.
        run: Which of its runs this is, from 0.
        world: Which of that run's parallel worlds this is; 0 is the run itself.
        agent_class: A subclass of `BanditAgent`.
        rng: Mesa's name for `seed`. It may also be a NumPy generator.
        **rules: The keys of any other module of the round.

    Attributes:
        round: The number of rounds played, counting one that is under way.
        seed: The seed in use, which is worth keeping if it was drawn afresh.
        means: The arms' true means now, before any tastes. Assign others to change them.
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
        wrap_override(cls, SocialBanditModel, "step", as_a_round)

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
        activity: float | Draw | None = None,
        turnover: float | None = None,
        **rules: Any,
    ) -> None:
        parts = as_network(network, weight), bandit, policy, as_groups(groups), rewiring
        rules |= {"activity": activity, "turnover": turnover}
        setting = Setting(*parts, traits=as_traits(traits), observation=observation, rules=rules)
        setting.check_rounds(None)
        self.seed = chosen_seed(seed, rng)
        drawn = setting.draw(self.seed, [checked_seed(run, "run")])
        self._run_key = world_key(int(drawn.keys[0]), checked_seed(world, "world"))
        super().__init__(rng=self._run_key)
        drawn = replace(drawn, keys=np.array([self._run_key]))
        setting.settle_on(as_network(drawn.graphs[0]))  # a function of a seed may not be pickled
        self.bandit, self.rewiring, self.round, self.collecting = bandit, rewiring, 0, True
        self._has_channel, self._counts_seen = setting.has("is_channel"), setting.counts_seen
        self._has_own_clocks = setting.has("changes_players")
        self._has_contacts = setting.has("lists_arcs")
        self._opening = tuple(setting.opening(drawn.keys)[0].tolist())
        self._is_open = self._is_quiet = self._arcs_moved = False
        self._notices: list[str] = []
        self._places = [Place(number, self._run_key) for number in range(setting.agents)]
        self._by_number: list[BanditAgent] = []
        self._tables, self._entered = Tables(setting, drawn, self._places, self._by_number), 0
        self.means: Sequence[float] = self._tables.means_of(0)
        self._assigned_means: Sequence[float] | None = None  # a list that may yet change in place
        self._agent_class = agent_class or self.agent_class
        self._labels: dict[int, Any] = {}  # of all the agents that it has had, by Mesa's number
        self._policies = [setting.policies[group] for group in drawn.membership[0].tolist()]
        columns = {name: values[0].tolist() for name, values in drawn.traits.items()}
        self._traits = [{k: v[n] for k, v in columns.items()} for n in range(setting.agents)]
        self._tables.share_means(1)
        for number, label in enumerate(drawn.graphs[0].labels.tolist()):
            self._make_agent(number, label, setting.group_names[drawn.membership[0, number]])
        require(
            not self._arcs_moved,
            "an agent cannot watch or leave in its __init__, before the others exist; "
            "do it in the model's __init__",
        )
        connect(self._by_number, setting.in_round(1, drawn).graphs[0])
        self._arcs_moved = False
        self._settle(self._tables.before_choices, 1)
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
        if self._assigned_means is not None or not self._is_open:
            self._open_round()
        arm, place = self._checked_action(agent), agent._place
        if place.entered != self.round:
            place.enter(self.round, arm, agent.mind.policy.kind)
        elif place.arm != arm:
            raise agent._error(f"pulled arm {place.arm} and then arm {arm}, but has one play")
        paid = self.bandit.reward(agent.mind, arm, place.means, fold(place.reward_key, self.round))
        if agent._repay:
            paid = agent._repay(
                sum(place.plays) + 1 if self._has_own_clocks else self.round, arm, paid
            )
        place.paid = paid
        return paid

    def deregister_agent(self, agent: Any) -> None:
        """Take an agent out of the model and its network. Mesa calls this from `agent.remove()`.

        Args:
            agent: The agent who leaves.
        """
        if self._has(agent):
            cut_off(agent)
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
        """Set an attribute. Means and a bandit take effect; a round and rewiring are refused."""
        if not (self._is_built and name in _GUARDED):
            super().__setattr__(name, value)
        elif name == "means":
            super().__setattr__(name, self.bandit.checked_means(value, self.round))
            self._assigned_means = None if isinstance(value, tuple) else value
            self._tables.set_means(self.means, max(1, self.round))
            self._settle(self._tables.before_choices, max(1, self.round))
        elif name == "bandit":
            setting = self._with_bandit(value)
            super().__setattr__(name, value)
            self._tables.change_setting(setting)
            self.means = self._tables.scheduled_means(setting, self.round)
        else:
            raise InputError(f"model.{name} cannot be set; {_READ_ONLY[name]}")

    def _with_bandit(self, bandit: Any) -> Setting:
        """Return the setting with another bandit, or raise `InputError` if it does not fit."""
        require(
            isinstance(bandit, Bandit) and bandit._frame() == self.bandit._frame(),
            "another bandit must have as many arms, and the same new arm and tastes, as the first",
        )
        require(
            not self._tables.setting.has("gives_own_means")
            or bandit.reward_range == self.bandit.reward_range,
            "agents have means of their own, so another bandit must have the same range of rewards",
        )
        for agent in self._by_number:
            check_reward_range(agent.policy, bandit)
        setting = self._tables.setting.with_bandit(bandit)
        check_pay(bandit, self._tables.scheduled_means(setting, 1), self._traits)
        return setting

    # A round

    def _let_in(self) -> None:
        """Put any newcomers of the coming round in their places, unless that has been done."""
        if self._is_open or self._entered > self.round or not self._tables.states:
            return
        newcomers, self._entered = self._tables.enter(self.round + 1), self.round + 1
        for number in newcomers:
            old, self._places[number].born = self._by_number[number], self._entered
            values = self._tables.world.agents.traits[number].tolist()
            self._traits[number] = dict(zip(self._traits[number], values, strict=True))
            self._make_agent(number, old.label, old.group).mind.take_place_of(old.mind)
            old.remove()

    def _open_round(self) -> None:
        """Start the next round unless one is open. Either way, follow means that were assigned."""
        if self._assigned_means is not None and tuple(self._assigned_means) != self.means:
            self.means = self._assigned_means
        if self._is_open:
            return
        if self._probes_pay and self.round == 0:
            check_pay(self.bandit, self.means, self._traits)
        self._let_in()
        self._is_open = True
        super().__setattr__("round", self.round + 1)
        if self.round == 1:
            align_for_batch_run(self.datacollector)
        if self._tables.states:
            self._settle(self._tables.start, self.round)
        for number, watching in self._tables.changed_arcs() if self._has_contacts else ():
            meet(self._by_number[number], watching)

    def _settle(self, steps: Callable[[int], None], t: int) -> None:
        """Take some steps of round t, and pass on the means and the rests that they settle."""
        steps(t)
        if (means := self._tables.means_of(0)) != self.means:
            super().__setattr__("means", means)
            self._assigned_means = None
        for agent in self._by_number:
            agent._start_round()

    def _close_round(self, collect: bool = True) -> None:
        """Count every agent's play, take the modules' last steps, and collect data."""
        self._open_round()
        for agent in self._by_number:
            agent._end_round()
        self._is_open = self._is_round_due = False
        if self._tables.states:
            for number, watching in self._tables.end(self.round):
                move(self._by_number[number], watching)
            self._tables.has_old_arcs = False
        if collect and self.collecting:
            self.datacollector.collect(self)

    def _enter_without_pull(self, agent: BanditAgent) -> None:
        """Record the round of an agent who did not pull: it sat out, or its action is a play."""
        place = agent._place
        if not place.is_present or agent.action == NO_ARM:
            place.enter(self.round, NO_ARM, agent.policy.kind)
            return
        if agent not in self.agents:
            raise agent._error("was taken out of model.agents without agent.remove()")
        place.enter(self.round, self._checked_action(agent), agent.policy.kind)
        self._notify(
            f"some {type(agent).__name__} did not call model.pull in a round, and its action "
            "still counts as a play; to sit a round out, set action = -1"
        )

    def _checked_action(self, agent: BanditAgent) -> int:
        """Return the agent's action; raise `InputError` if it is no arm, or it may not play."""
        arm, place = agent.action, agent._place
        if (
            agent.model is not self
            or self._by_number[place.number] is not agent
            or place.is_removed
        ):
            raise agent._error("is not in this model, but played")
        if not place.is_playing:
            raise agent._error("was resting or absent, but played")
        if not (isinstance(arm, _WHOLE) and 0 <= arm < len(place.gaps)):
            raise agent._error(returned_bad_arm(arm, len(place.gaps)))
        return int(arm)

    # The agents

    def _make_agent(self, number: int, label: Any, group: str) -> BanditAgent:
        """Return a new agent with a blank mind, in one place."""
        place, arms = self._places[number], self.bandit.all_arms
        place.plays, place.wins, self._vacancy = [0] * arms, [0.0] * arms, number
        policy = for_agent(self._policies[number], self._traits[number])
        agent = self._agent_class(self, number, label, group, policy)
        self._labels[agent.unique_id] = label
        self._redraw(agent)
        return agent

    def _seat(self, agent: BanditAgent, number: int) -> Place:
        """Give a new agent the place that is being filled, or raise `InputError`."""
        require(
            number == self._vacancy,
            "a model's agents are the nodes of its network, and none can be added; put a "
            "latecomer in a group that arrives",
        )
        self._by_number[number : number + 1], self._vacancy = [agent], -1
        return self._places[number]

    def _has(self, agent: Any) -> bool:
        """Return whether this is an agent of this model who has not been removed or replaced."""
        if not (isinstance(agent, BanditAgent) and agent.model is self):
            return False
        return self._by_number[agent._place.number] is agent and not agent._place.is_removed

    def _present(self) -> list[BanditAgent]:
        """Return the agents who have not been removed, in order of number."""
        return [agent for agent in self._by_number if not agent._place.is_removed]

    def _redraw(self, agent: BanditAgent) -> None:
        """Bring an agent's cell up to date, if `grid` exists."""
        if isinstance(grid := vars(self).get("grid"), NetworkView):
            grid.follow(agent)

    def _notify(self, notice: str) -> None:
        """Keep a notice, and show it the first time unless a study is gathering them."""
        if notice not in self._notices:
            self._notices.append(notice)
            if not self._is_quiet:
                notify(notice)
