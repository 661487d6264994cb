"""The run that the dashboard shows."""

from dataclasses import replace

import numpy as np

from socialbandits.model.agent import BanditAgent
from socialbandits.model.batch import build_model
from socialbandits.policies.ucb import UCB
from socialbandits.study.figures.networks import lay_out, ring_of_sides
from socialbandits.world.mind import NO_ARM
from socialbandits.world.setting import Setting


class WatchedRun:
    """Plays run 0 as a Mesa model, beside as many lone UCB learners who get the same draws.

    Between steps the coming round is already open: a launch or a change of means has reached the
    agents, so their minds are just as they will be when they choose.

    Attributes:
        knowers: The agents who are told of a new arm at its launch.
        means: Those of the arms launched by the latest round that is over.
        camps: Each agent's camp of tastes; empty if there are none.
        there: Whether each agent was there in the latest round that is over, or else is in round 1.
        latest: Each agent's action and reward in that round.
        regret: After each round from 0, the learners' mean and the lone learners'.
        plays: After each round from 0, all agents' plays of each arm so far.
    """

    def __init__(self, setting: Setting, seed: int, last_round: int | None) -> None:
        self.setting, self.last_round = setting, last_round
        self.social, self._lone = (build_model(x, seed, 0) for x in (setting, _alone(setting)))
        self.social.collecting = self._lone.collecting = False
        self.agents: list[BanditAgent] = self.social._by_number  # which follows any newcomers
        self.latest = [(NO_ARM, 0.0)] * setting.agents
        for model in (self.social, self._lone):
            model._let_in()  # so that those who come later are known to be absent
        self.regret, self.plays = [(0.0, 0.0)], [np.zeros(setting.bandit.all_arms, int)]
        self.directed = bool(setting.arcs_move_every or setting.network.sample.directed)
        self.arcs_change = bool(setting.arcs_move_every) or any(
            map(setting.has, ("lists_arcs", "changes_players"))
        )
        runs = self.social._tables.runs
        camps = setting.camps_in(runs)
        self.camps: list[int] = [] if camps is None else camps[0].tolist()
        self.positions = self._lay_out(np.column_stack(runs.graphs[0].arcs()))
        self.knowers = np.flatnonzero(self.social._tables.reports().get("is_told", ())).tolist()
        self._note_network()
        self._open_next_round()

    @property
    def played(self) -> int:
        """Return the number of rounds that are over."""
        return len(self.regret) - 1

    @property
    def learners(self) -> list[BanditAgent]:
        """Return the agents who follow no script, or all if all do."""
        return [each for each in self.agents if not each.policy.scripted] or self.agents

    @property
    def is_over(self) -> bool:
        """Return whether the last round has been played."""
        return self.played == self.last_round

    def step(self) -> None:
        """Play one round of both models, and note their regret and plays."""
        if self.is_over:
            return
        self.social.step()
        self._lone.step()
        twins = [self._lone._by_number[each.number] for each in self.learners]
        social, lone = ([x.regret for x in each] for each in (self.learners, twins))
        self.regret.append((sum(social) / len(social), sum(lone) / len(lone)))
        self.latest = [(agent.action, agent.reward) for agent in self.agents]
        actions = [action for action, _ in self.latest if action != NO_ARM]
        self.plays.append(self.plays[-1] + np.bincount(actions, minlength=len(self.plays[0])))
        if self.arcs_change:
            self._note_network()
        self._open_next_round()

    def arcs(self) -> np.ndarray:
        """Return the arcs between those who are `there`, as [arc, (watcher, watched)]."""
        return self._arcs

    def _note_network(self) -> None:
        """Read from the agents who is there and who watches whom, before the next round opens."""
        self.there = np.array([agent._place.is_present for agent in self.agents])
        pairs = [(each.number, other.number) for each in self.agents for other in each.neighbours]
        arcs = np.array(pairs, int).reshape(-1, 2)
        self._arcs = arcs[self.there[arcs].all(axis=1)]

    def _lay_out(self, arcs: np.ndarray) -> np.ndarray:
        """Return each agent's position. Camps that may sort themselves sit together on a circle."""
        if len(set(self.camps)) > 1 and self.setting.arcs_move_every:
            return ring_of_sides(np.array(self.camps))
        return lay_out(self.setting.agents, arcs[np.lexsort(arcs.T[::-1])])

    def _open_next_round(self) -> None:
        """Keep the last round's means, and open the next round so its choices can be shown."""
        self.means = self.social.means[: self.setting.bandit.arms_in(self.played)]
        if not self.is_over:
            self.social._open_round()


def _alone(setting: Setting) -> Setting:
    """Return the setting with every agent a lone UCB learner, who leads the same life."""
    bandit = setting.bandit
    if new_arm := bandit.new_arm:  # they have nobody to hear of it from, so they are told
        bandit = replace(bandit, new_arm=type(new_arm)(new_arm.mean, new_arm.round, share=1.0))
    # The network stays, since traits, camps and groups may come from it. UCB ignores it anyway.
    lone = replace(setting, bandit=bandit, rewiring=None, observation=None)
    return lone.with_policies(lambda _: UCB())
