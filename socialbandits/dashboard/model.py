"""The run that the dashboard shows."""

from dataclasses import replace

import numpy as np

from socialbandits.model.agent import BanditAgent
from socialbandits.model.batch import build_model
from socialbandits.policies.ucb import UCB
from socialbandits.study.figures.networks import lay_out
from socialbandits.world.mind import NO_ARM
from socialbandits.world.setting import Setting


class WatchedRun:
    """Plays run 0 as a Mesa model, beside as many lone UCB learners who get the same draws.

    Between steps the coming round is already open: a launch or a change of means has reached the
    agents, so their minds are just as they will be when they choose.

    Attributes:
        knowers: The agents who are told of a new arm at its launch.
        means: Those of the arms launched by the latest round that is over.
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
        self.regret, self.plays = [(0.0, 0.0)], [np.zeros(setting.bandit.all_arms, int)]
        self.directed = bool(setting.arcs_move_every or setting.network.sample.directed)
        self._first_arcs = self._list_arcs()
        self.positions = lay_out(setting.agents, self._first_arcs)
        self.knowers = np.flatnonzero(self.social._tables.reports().get("is_told", ())).tolist()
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
        self._open_next_round()

    def arcs(self) -> np.ndarray:
        """Return who watches whom now, as [arc, (watcher, watched)]."""
        return self._list_arcs() if self.setting.arcs_move_every else self._first_arcs

    def _list_arcs(self) -> np.ndarray:
        """Return the arcs, read afresh from the agents."""
        pairs = [(each.number, other.number) for each in self.agents for other in each.neighbours]
        return np.array(pairs, int).reshape(-1, 2)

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
