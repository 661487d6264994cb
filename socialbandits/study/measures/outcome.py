"""What the measures found in all the runs of one condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from socialbandits.errors import InputError
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import FROM_ZERO, Sample
from socialbandits.stats.lock_in import at_risk, cost_at_risk, share_at_risk
from socialbandits.stats.ranks import ratio
from socialbandits.world.batch import Remarks
from socialbandits.world.groups import ALL

CURVE = "curve/"  # arrays so named are sums over runs, and are added rather than joined
STAYERS = "regret/stayers"  # [run, agent], so it is used as each chunk passes, and not kept


def joined(name: str, parts: Sequence[np.ndarray]) -> np.ndarray:
    """Return one array from those of several runs, batches or chunks."""
    if name.startswith(CURVE):
        return np.sum(parts, axis=0)
    if name.startswith("own/"):
        check_one_shape(name.removeprefix("own/"), [part.shape[1:] for part in parts])
    return np.concatenate(parts)


def check_one_shape(measure: str, shapes: Sequence[tuple]) -> None:
    """Raise `InputError` unless a user's measure returned the same shape in every run."""
    sorts = [
        f"a series of {shape[0]:,}" if shape else "a number" for shape in dict.fromkeys(shapes)
    ]
    if len(sorts) > 1:
        raise InputError(
            f'the measure "{measure}" returned {sorts[0]} for one run and {sorts[1]} for another; '
            "return one shape always, with NaN where there is no value"
        )


@dataclass
class Outcome:
    """Arrays with a row for each run are whole. Those for each agent are already reduced."""

    condition: Condition
    arrays: dict[str, np.ndarray]
    by_degree: pd.DataFrame  # the count, sum and sum of squares of each run's mean regret
    mean_by_agent: np.ndarray
    mean_by_rank: np.ndarray  # followers, from the most followed down
    first_run: dict[str, np.ndarray]

    def named(self, prefix: str) -> dict[str, np.ndarray]:
        """Return the arrays whose names start with a prefix, by the rest of their names."""
        found = {k: v for k, v in self.arrays.items() if k.startswith(prefix)}
        return {name.removeprefix(prefix): values for name, values in found.items()}

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of agents in each group."""
        return np.array(self.condition.setting.group_sizes)

    @property
    def learning(self) -> np.ndarray:
        """Return which groups are learners."""
        scripted = np.array([policy.scripted for policy in self.condition.setting.policies])
        return ~scripted & (self.sizes > 0)

    @property
    def remarks(self) -> list[Remarks]:
        """Return what a Mesa subclass did in each run; none for other conditions."""
        return list(self.arrays.get("subclass/remarks", ()))

    @property
    def arcs_move(self) -> bool:
        """Return whether who watches whom changes, by rewiring or by a subclass."""
        return bool(self.condition.setting.arcs_move_every) or any(
            r.arcs_moved for r in self.remarks
        )

    @property
    def stopped_early(self) -> int:
        """Return how many runs a subclass stopped before the last round."""
        return sum(each.rounds < self.condition.size.rounds for each in self.remarks)

    def reported_groups(self) -> list[tuple[int, str, np.ndarray]]:
        """Return each reported group's column in the curve, its name, and the groups in it."""
        sizes, setting = self.sizes, self.condition.setting
        groups = [(0, ALL, sizes > 0)]
        for index, name in enumerate(setting.group_names if setting.groups else ()):
            if sizes[index]:
                groups.append((index + 1, name, np.arange(len(sizes)) == index))
        return groups

    def per_agent(self, name: str, groups: np.ndarray) -> np.ndarray:
        """Return each run's mean of "group/`name`" over the agents of some groups."""
        return self.arrays[f"group/{name}"][:, groups].sum(axis=1) / self.sizes[groups].sum()

    def regret(self, groups: np.ndarray) -> Sample:
        """Return each run's mean regret in some groups, allowing for a run that locks in."""
        sample = Sample(self.per_agent("regret", groups), FROM_ZERO)
        return sample.allowing(sample.mean + self.cost_of_lock_in(groups))

    def regret_per_play(self, groups: np.ndarray) -> Sample:
        """Return each run's regret over its plays, in some groups; NaN where they never played."""
        plays, regret = self.per_agent("plays", groups), self.regret(groups)
        sample = Sample(ratio(regret.values, plays), FROM_ZERO)
        return sample.allowing(*(each / plays.mean() for each in regret.unseen if plays.any()))

    @property
    def has_rests(self) -> bool:
        """Return whether some place went without a play in some round."""
        return bool((self.arrays["group/plays"] < self.sizes * self.condition.size.rounds).any())

    def compared_regret(self) -> Sample:
        """Return each run's mean regret of the learners, or of everyone if all are scripted."""
        return self.regret(self.learning if self.learning.any() else self.sizes > 0)

    def share_at_risk(self, groups: np.ndarray) -> float:
        """Return the largest share of some groups' plays, in all or late, that could lock in."""
        agents = groups[self.first_run["group"]]
        ways = (self._of_each(f"group/{name}", agents) for name in ("plays", "late_plays"))
        return max(share_at_risk(*each) for each in ways)

    def cost_of_lock_in(self, groups: np.ndarray) -> float:
        """Return the most that locking in together would add to some groups' mean regret."""
        return self.cost_of_lock_in_among(groups[self.first_run["group"]])

    def cost_of_lock_in_among(self, agents: np.ndarray) -> float:
        """Return the same for the agents of run 0 that a mask picks."""
        return cost_at_risk(*self._of_each("regret/added_by_lock_in", agents))

    def _of_each(self, name: str, agents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the risk of each of some agents, and its share of its group's mean total."""
        membership, each = self.first_run["group"], self.arrays[name].mean(0) / self.sizes.clip(1)
        return self._at_risk[agents], each[membership[agents]]

    @cached_property
    def _at_risk(self) -> np.ndarray:
        """Return each agent's risk of locking in, as `at_risk` gives it for run 0."""
        return at_risk(self.condition, self.first_run["group"])


def group_names(condition: Condition) -> list[str]:
    """Return the name that tables show for each value of "agent/group"."""
    return condition.setting.group_names if condition.setting.groups else [ALL]
