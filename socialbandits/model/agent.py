"""An agent of the Mesa model."""

from collections.abc import Hashable, Sequence
from math import isclose
from typing import TYPE_CHECKING, Any

import mesa

from socialbandits.errors import InputError, require
from socialbandits.model.neighbours import checked_arcs
from socialbandits.model.observation import observed_actions
from socialbandits.model.play_record import PlayRecord
from socialbandits.model.wrapping import within_a_round, wrap_override
from socialbandits.world.hook_inputs import REPAY
from socialbandits.world.mind import NO_ARM, Mind
from socialbandits.world.observation import NO_NEW_NEIGHBOURS, NO_SHARING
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
    its agents, so a subclass's `__init__` only passes its arguments on.

    Attributes:
        number: Its place among the agents, from 0.
        label: Its node in the graph.
        group: The name of its group, or `"rest"`.
        mind: What it knows: an attribute for each input of a policy, such as `mind.plays`,
            and the dict `mind.traits`.
        action: The arm it played last; −1 before round 1, or to sit a round out.
        reward: What that paid.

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
        """Refuse overrides that the model would ignore, and make `choose` open the round."""
        super().__init_subclass__(**kwargs)
        for name, way in _NOT_OVERRIDDEN.items():
            require(
                getattr(cls, name) is getattr(BanditAgent, name),
                f"{cls.__name__} overrides {name}, which the model would ignore; {way} instead",
            )
        wrap_override(cls, "choose", within_a_round)

    def __init__(
        self, model: "SocialBanditModel", number: int, label: Hashable, group: str, policy: Policy
    ) -> None:
        model._number_agent(self, number)
        super().__init__(model)
        self.number, self.label, self.group = number, label, group
        self.mind = Mind(policy, model.bandit.all_arms, model._run_key, number)
        self.mind.arms, self.mind.traits = model.bandit.first_arms, model._traits[number]
        self.mind.opening = model._opening
        self.action, self.reward = NO_ARM, 0.0
        delay = model._observation.delay if model._observation else 0
        self._play_record = PlayRecord(model.bandit.all_arms, model._run_key, number, delay)
        self._held: dict[int, int] = {}  # each neighbour's action as last observed, if imperfectly
        # Numbers, and not agents: copying a long chain of agents would overflow the stack.
        self._watching: tuple[int, ...] = ()
        self._weights: tuple[float, ...] = ()
        self._observations_before = 0  # its mind's count of them when the last round closed
        self._counted_round = 0  # the latest round whose plays it got as part of whole counts
        self._set_up_policy()

    @within_a_round
    def choose(self) -> None:
        """Set `action` to the arm that its policy picks, from what happened in earlier rounds."""
        self.action = self.mind.choose()

    def learn(self) -> None:
        """Pull the chosen arm, keep what it paid in `reward`, and update the agent's counts."""
        self.reward = self.model.pull(self)
        self.mind.update(self.action, self.reward)

    def observe(self) -> None:
        """Add what the neighbours have just played to the agent's counts."""
        if self.model._observation:
            self.mind.observe(observed_actions(self, self.model._observation))
            return
        if self.model._is_open and self._counted_round == self.model.round:
            self._see_whole_counts(with_this_round=True)  # adding would count this round twice
            return
        others = self.neighbours
        rewards = [other.reward for other in others] if self._sees_rewards else ()
        self.mind.observe([other.action for other in others], rewards=rewards)

    @property
    def policy(self) -> Policy:
        """Return its policy. Assign another to change how it chooses; its counts carry over."""
        return self.mind.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        before = self.policy
        self.mind.adopt(policy)
        self._set_up_policy()
        if type(before) is type(policy) or not self._watching:
            return
        with_this_round = None if self.model._observation else self._includes_open_round()
        self.mind.watch(len(self._watching), self._weights)
        if with_this_round is not None:
            self._see_whole_counts(with_this_round)
        elif self._sees_rewards and "rewards" not in before.sees():
            raise self.model._error(
                self, f"took up {policy.kind}, but has missed plays and kept none of their rewards,"
            )

    @property
    def regret(self) -> float:
        """Return its regret so far, which the model adds up from its plays."""
        return self._play_record.regret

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
        return tuple([agents[number] for number in self._watching])

    def watch(
        self, others: Sequence["BanditAgent"], weights: Sequence[float] | None = None
    ) -> None:
        """Replace the agent's neighbours, and show it their whole counts.

        Args:
            others: The agents to watch. The agent itself and repeats are dropped, with a notice.
            weights: An edge weight for each; by default 1. A weight of 0 drops that agent.
        """
        require(not (self.model._observation and self.model.round), NO_NEW_NEIGHBOURS)
        arcs = checked_arcs(self, others, weights)
        self._watching = tuple(arcs)
        self._weights = () if weights is None else tuple(arcs.values())
        self.mind.watch(len(arcs), self._weights)
        model = self.model
        all_have_chosen = self._play_record.entered == model.round or self._has_observed
        self._see_whole_counts(with_this_round=model._is_open and all_have_chosen)
        model._arcs_changed(self)

    def _change_neighbours(
        self, others: list["BanditAgent"], weights: Sequence[float] | None = None
    ) -> None:
        """Change neighbours after rewiring or a removal, showing no more than `observe` did."""
        mind, with_this_round = self.mind, self._includes_open_round()
        seen = mind.watched, mind.watched_last, mind.watched_wins
        self.watch(others, weights)
        if with_this_round is None:
            mind.watched, mind.watched_last, mind.watched_wins = seen
            self._counted_round = 0
            self.model._notify(
                f"some {type(self).__name__} had not seen all that its neighbours did, so when "
                "they changed it kept its own counts, and was not shown the newcomers' past"
            )
        elif self.model._is_open:
            self._see_whole_counts(with_this_round)

    def _stop_watching(self, leaver: "BanditAgent") -> None:
        """Drop one agent from its neighbours."""
        others, weights = list(self.neighbours), list(self._weights)
        place = others.index(leaver)
        del others[place], weights[place : place + 1]
        self._change_neighbours(others, weights or None)

    def _leave(self) -> None:
        """Cut every arc to and from the agent, and mark it as removed."""
        for other in self.model._present():
            if self.number in other._watching:
                other._stop_watching(self)
        self._play_record.is_present = False
        self._watching, self._weights = (), ()
        self.mind.watch(0)
        self.model._arcs_changed(self)

    @property
    def _has_observed(self) -> bool:
        """Return whether its mind has observed since the last round closed."""
        return self.mind.observations > self._observations_before

    def _includes_open_round(self) -> bool | None:
        """Return whether its counts include the open round, or None if they are not true counts."""
        for with_this_round in (False, True) if self.model._is_open else (False,):
            plays = [other._counts(with_this_round)[0] for other in self.neighbours]
            if all(map(isclose, self.mind.weighted_sum(plays), self.mind.watched)):
                return with_this_round
        return None

    def _counts(self, with_this_round: bool) -> tuple[list[int], list[float], int]:
        """Return its true plays and wins of each arm, and its last action."""
        record = self._play_record
        plays, wins = list(record.plays), list(record.wins)
        if not with_this_round:
            return plays, wins, record.last_arm
        if self.action != NO_ARM:
            plays[self.action] += 1
            wins[self.action] += self.reward
        return plays, wins, self.action

    def _see_whole_counts(self, with_this_round: bool) -> None:
        """Replace what it has seen by its neighbours' true totals."""
        counts = [other._counts(with_this_round) for other in self.neighbours]
        plays, wins, last = zip(*counts, strict=True) if counts else ((), (), ())
        self.mind.see_whole_counts(plays, last)
        if self._sees_rewards:
            self.mind.see_whole_wins(wins)
        self._counted_round = self.model.round if with_this_round else 0

    def _set_up_policy(self) -> None:
        """Check that its policy suits the model, and give the mind true means if it sees them."""
        policy = self.policy
        self._sees_rewards = "rewards" in policy.sees()
        require(not (self._sees_rewards and self.model._observation), NO_SHARING)
        check_reward_range(policy, self.model.bandit)
        self._repay = getattr(policy._for_bandit(self.model.bandit), REPAY, None)
        self._sees_means = "true means" in policy.sees()
        self.mind.true_mean = self.model.means if self._sees_means else ()

    def _end_round(self) -> None:
        """Add the round's play to the agent's record.

        If it sat out or did not observe, advance its round counter and clear what it saw last.
        """
        record, mind, model = self._play_record, self.mind, self.model
        if record.paid not in (None, self.reward):
            raise model._error(
                self,
                "did not keep what it was paid; write self.reward = self.model.pull(self), and "
                "let only the bandit decide what pull returns,",
            )
        record.count(self.reward)
        if record.arm == NO_ARM and mind.t == model.round:
            mind.sit_out()
        if mind.observations and not self._has_observed and self._counted_round != model.round:
            mind.see_nobody()
        self._observations_before = mind.observations
