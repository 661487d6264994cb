"""An agent of the Mesa model."""

from collections.abc import Hashable, Sequence
from math import nan
from typing import TYPE_CHECKING, Any

import mesa

from socialbandits.errors import InputError, require
from socialbandits.model import neighbours
from socialbandits.model.wrapping import only_if, wrap_override
from socialbandits.world.hook_inputs import REPAY
from socialbandits.world.mind import NO_ARM, Mind
from socialbandits.world.observation import NO_SHARING
from socialbandits.world.policy import Policy
from socialbandits.world.reward_ranges import check_reward_range

if TYPE_CHECKING:
    from socialbandits.model.model import SocialBanditModel

_NOT_OVERRIDDEN = {
    "policy": "assign self.policy",
    "regret": "keep your own figure under another name",
    "neighbours": "call self.watch",
    "watch": "call it from choose, learn, observe or the model",
}


class BanditAgent(mesa.Agent):
    """Chooses an arm, learns from its reward, and observes its neighbours.

    Subclass it to change any of the three, and pass the class as `agent_class`. The model makes
    its agents, so a subclass's `__init__` only passes its arguments on. A newcomer is a new
    agent. One who rests does not choose or learn, and one who is absent does not observe either.

    Attributes:
        number: Its place among the agents, from 0.
        label: Its node in the graph.
        group: The name of its group, or `"rest"`.
        mind: What it knows: an attribute for each input of a policy, such as `mind.plays`,
            and the dict `mind.traits`.
        action: The arm it played last; −1 before round 1, and in a round that it sits out.
        reward: What that paid; NaN while it rests.

    Examples:
        >>> import socialbandits as sb
        >>> class Habitual(sb.BanditAgent):
        ...     def choose(self):
        ...         if self.reward == 0:  # after a win it keeps its arm
        ...             super().choose()
        >>> model = sb.SocialBanditModel(None, sb.Bernoulli([1]), sb.UCB(), agent_class=Habitual)
        >>> model.step()
        >>> [agent.reward for agent in model.agents]
        [1.0]
    """

    model: "SocialBanditModel"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Refuse overrides that the model would ignore, and call the others only when due."""
        super().__init_subclass__(**kwargs)
        for name, way in _NOT_OVERRIDDEN.items():
            require(
                getattr(cls, name) is getattr(BanditAgent, name),
                f"{cls.__name__} overrides {name}, which the model would ignore; {way} instead",
            )
        wrap_override(cls, BanditAgent, "choose", only_if(BanditAgent._may_choose))
        wrap_override(cls, BanditAgent, "learn", only_if(lambda self: self._place.is_playing))
        wrap_override(cls, BanditAgent, "observe", only_if(lambda self: self._place.is_present))

    def __init__(
        self, model: "SocialBanditModel", number: int, label: Hashable, group: str, policy: Policy
    ) -> None:
        self._place = model._seat(self, number)
        super().__init__(model)
        self.number, self.label, self.group = number, label, group
        self.mind = Mind(policy, model.bandit.all_arms, model._run_key, number)
        self.mind.arms, self.mind.traits = model.bandit.first_arms, model._traits[number]
        self.mind.opening, self.mind.round = model._opening, self._place.born
        self.action, self.reward = NO_ARM, 0.0
        self._before_rest: tuple[int, float] | None = None
        self._counted_round = 0  # the latest round whose plays it got as part of whole counts
        self._set_up_policy()

    def choose(self) -> None:
        """Set `action` to the arm that its policy picks, from what happened in earlier rounds."""
        if self._may_choose():
            self.action = self.mind.choose()

    def learn(self) -> None:
        """Pull the chosen arm, keep what it paid in `reward`, and update the agent's counts."""
        if self._place.is_playing:
            self.reward = self.model.pull(self)
            self.mind.update(self.action, self.reward)

    def observe(self) -> None:
        """Add what the neighbours have just played to the agent's counts."""
        model, place = self.model, self._place
        if not place.is_present:
            return
        if model._has_channel:
            self.mind.observe(model._tables.shown_to(place, model.round))
        elif self._counted_round == model.round and model._is_open:
            neighbours.show_whole_counts(self, True)  # adding would count this round twice
        else:
            agents, actions = model._by_number, []
            for number in place.watching:  # in Python 3.11, quicker than a comprehension
                actions.append(agents[number].action)
            rewards = [other.reward for other in self.neighbours] if self._sees_rewards else ()
            self.mind.observe(actions, rewards=rewards)

    @property
    def policy(self) -> Policy:
        """Return its policy. Assign another to change how it chooses; its counts carry over."""
        return self.mind.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        before = self.policy
        self.mind.adopt(policy)
        self._set_up_policy()
        if type(before) is not type(policy) and self._place.watching:
            neighbours.catch_up(self, before)

    @property
    def regret(self) -> float:
        """Return the regret so far of all who have played in its place."""
        return self._place.regret

    @regret.setter
    def regret(self, _: float) -> None:
        raise InputError(
            f"{type(self).__name__} changed its regret, which the model adds up from its plays; "
            "keep your own figure under another name"
        )

    @property
    def neighbours(self) -> tuple["BanditAgent", ...]:
        """Return the agents that it watches. Change them with `watch`."""
        agents = self.model._by_number
        return tuple([agents[number] for number in self._place.watching])

    def watch(
        self, others: Sequence["BanditAgent"], weights: Sequence[float] | None = None
    ) -> None:
        """Replace the agent's neighbours, and show it their whole counts.

        Where agents count only what they have seen, its counts stay as they are.

        Args:
            others: The agents to watch. The agent itself and repeats are dropped, with a notice.
            weights: An edge weight for each; by default 1. A weight of 0 drops that agent.
        """
        neighbours.watch(self, others, weights)

    def _may_choose(self) -> bool:
        """Open the round if need be, and return whether the agent plays in it."""
        model = self.model
        if not (model._is_open or model._is_round_due):
            raise InputError(
                f'{type(self).__name__} "{self.label}" chose between two rounds, which would '
                "start another; to see what it would play, call agent.mind.preview().choose()"
            )
        if model._assigned_means is not None or not model._is_open:
            model._open_round()
        if self._place.entered == model.round:
            raise self._error("chose again after its play; let each step be one round,")
        return self._place.is_playing

    def _set_up_policy(self) -> None:
        """Check that its policy suits the model, and give the mind true means if it sees them."""
        policy = self.policy
        self._sees_rewards = "rewards" in policy.sees()
        require(not (self._sees_rewards and self.model._has_channel), NO_SHARING)
        check_reward_range(policy, self.model.bandit)
        self._repay = getattr(policy._for_bandit(self.model.bandit), REPAY, None)
        self._sees_means = "true means" in policy.sees()
        self.mind.true_mean = self._place.means if self._sees_means else ()

    def _start_round(self) -> None:
        """Take up what the world has settled: its means, and whether it rests."""
        if self._sees_means:
            self.mind.true_mean = self._place.means
        if self._place.is_playing and self._before_rest:
            (self.action, self.reward), self._before_rest = self._before_rest, None
        elif not (self._place.is_playing or self._before_rest):
            self._before_rest, self.action, self.reward = (self.action, self.reward), NO_ARM, nan

    def _end_round(self) -> None:
        """Count the round's play in its place. Its mind moves on, even if it did nothing."""
        place, mind, model = self._place, self.mind, self.model
        if place.entered != model.round:
            model._enter_without_pull(self)
        elif place.paid != self.reward:
            raise self._error(
                "did not keep what it was paid; write self.reward = self.model.pull(self), and "
                "let only the bandit decide what pull returns,"
            )
        place.count(self.reward)
        if place.arm == NO_ARM and mind.round == model.round:
            mind.t += not model._has_own_clocks
            mind.round = model.round + 1
        if not mind.has_observed and self._counted_round != model.round:
            mind.see_nobody()
        mind.has_observed = False
        if model._has_contacts:
            mind.watch(len(place.watching))
        if model._counts_seen:
            mind.go_by_seen()

    def _error(self, problem: str) -> InputError:
        """Return an error that names the agent, the problem and the round."""
        return InputError(
            f'{type(self).__name__} "{self.label}" {problem} in round {self.model.round}'
        )
