"""Measures how each camp fares, and who leads it."""

from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import FROM_ZERO, SHARE, Sample, mean_of
from socialbandits.stats.ranks import ratio
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.homophily import watched_alike
from socialbandits.study.measures.leads import shares_of_the_lead
from socialbandits.study.measures.outcome import Outcome
from socialbandits.world.batch import Batch
from socialbandits.world.tables import NOBODY

MOST_CAMPS = 12  # that get a row each
OF_A_CAMP = {
    "regret": Column("The mean regret of the camp’s learners", bounds=FROM_ZERO),
    "homophily": Column("The share of its members’ arcs that stay within it", bounds=SHARE),
    "homophily_by_chance": Column("What that share would be among random others", bounds=SHARE),
    "mean_followers": Column("How many watch one of its members", bounds=FROM_ZERO),
    "leads": Column("The share of runs in which it holds the most followed agent of all", True),
    "own_leader": Column("The share of runs in which the camp’s leader is a member of it", True),
    "leader_reach": Column(
        "The share of the camp who watch its leader, the agent for whom that share is largest", True
    ),
}


def reach_in(batch: Batch, camps: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return the share of each camp who watch each agent, as [run, camp, agent].

    `members` has that shape too. An agent is not counted among those who could watch it.
    """
    there, others = batch.there(), members.sum(axis=2, keepdims=True) - members
    if batch.is_clique:
        return 1.0 * (others > 0) * there[:, None]
    (watcher, watched), (_, count, agents) = batch.arcs_among(there), members.shape
    run, other = np.divmod(watched.astype(np.int64), agents)
    cells = (run * count + camps.ravel()[watcher]) * agents + other
    return np.bincount(cells, minlength=members.size).reshape(members.shape) / others.clip(1)


class Camps(Measure):
    """Notes each agent's camp and that camp's leader, and sums each camp up."""

    order = 2
    columns: ClassVar = {
        "camp": Column("The agent’s camp, from 0", of_agents=True),
        "camp_leader": Column(
            "The one agent whom the largest share of that camp watch",
            of_agents=True,
            names_an_agent=True,
        ),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the agents are in camps."""
        return bool(condition.setting.camps)

    def results(self) -> Chunk:
        """Return each agent's camp and its leader, and each camp's values as [run, camp]."""
        batch, count = self.batch, len(self.batch.setting.camps)
        camps = np.asarray(batch.camps)
        if count > MOST_CAMPS:
            return {"agent/camp": camps.astype(np.int32)}
        belongs = camps[:, None] == np.arange(count)[:, None]
        members = belongs & batch.there()[:, None]
        scripted = np.array([policy.scripted for policy in batch.setting.policies])
        learners = belongs & ~scripted[batch.runs.membership][:, None]

        def total(values: np.ndarray, over: np.ndarray = members) -> np.ndarray:
            """Return the sums of [run, agent] or [run, camp, agent] over each camp."""
            return (over * (values if values.ndim == 3 else values[:, None])).sum(axis=2)

        within, by_chance, watched = map(total, watched_alike(batch, camps))
        reach = reach_in(batch, camps, members)
        widest = reach.max(axis=2)
        leaders = (reach == widest[..., None]) & (reach > 0)
        leader = np.where(leaders.sum(axis=2) == 1, leaders.argmax(axis=2), NOBODY)
        of_first_run = (
            {"first_run/leaders": leaders[0].copy()} if batch.runs.numbers[0] == 0 else {}
        )
        return of_first_run | {
            "agent/camp": camps.astype(np.int32),
            "agent/camp_leader": np.take_along_axis(leader, camps, axis=1).astype(np.int32),
            "camp/agents": belongs.sum(axis=2),
            "camp/regret": ratio(total(batch.regret(), learners), learners.sum(axis=2)),
            "camp/homophily": ratio(within, watched),
            "camp/homophily_by_chance": ratio(by_chance, watched),
            "camp/mean_followers": ratio(total(batch.followers()), members.sum(axis=2)),
            "camp/leads": shares_of_the_lead(batch, total),
            "camp/own_leader": ratio(total(leaders), leaders.sum(axis=2)),
            "camp/leader_reach": np.where(watched > 0, widest, np.nan),
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return a row for each camp, unless they are too many, and whom agents of run 0 lead."""
        names, arrays = outcome.condition.setting.camps, outcome.named("camp/")
        if not arrays:
            notices.append(f"the table of camps is left out, as it takes at most {MOST_CAMPS}")
            return {}
        rows = []
        for camp, name in enumerate(names):
            samples = {k: each.sample(arrays[k][:, camp]) for k, each in OF_A_CAMP.items()}
            samples["regret"] = _allowing_for_lock_in(samples["regret"], outcome, camp)
            row = {"camp": camp, "name": name, "agents": arrays["agents"][:, camp].mean()}
            for column, sample in samples.items():
                row |= mean_of(sample).columns(column)
            rows.append(row)
        tables = {"camps": pd.DataFrame(rows)}
        if "example/arcs" in outcome.arrays:
            led = (np.compress(each, names) for each in outcome.arrays["first_run/leaders"].T)
            tables["example_nodes"] = pd.DataFrame({"leads_camps": list(map(" and ".join, led))})
        return tables


def _allowing_for_lock_in(regret: Sample, outcome: Outcome, camp: int) -> Sample:
    """Return a camp's regret, allowing for a run in which those who could lock in do."""
    is_learner = outcome.learning[outcome.first_run["group"]]
    if not (agents := is_learner & (outcome.first_run["camp"] == camp)).any():
        return regret
    return regret.allowing(regret.mean + outcome.cost_of_lock_in_among(agents))
