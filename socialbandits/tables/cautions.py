"""Warnings about tails. The summary holds every one; those that matter are also said aloud."""

from typing import NamedTuple

import numpy as np

from socialbandits.analysis import tails
from socialbandits.errors import HeavyTailNotice, LockInNotice, Notice, counted
from socialbandits.measures.outcome import Outcome
from socialbandits.measures.regret import locked_in
from socialbandits.world.groups import ALL

_MOST_SAID = 3


class Caution(NamedTuple):
    """The warning for one row of the summary."""

    label: str  # of its condition
    group: str
    text: str
    runs_needed: int = 0  # where runs could have been missed, and lock-in is a live risk

    @property
    def place(self) -> str:
        return f'condition "{self.label}"' + (
            "" if self.group == ALL else f', group "{self.group}"'
        )


def cautions_of(outcome: Outcome) -> list[Caution]:
    """One for each of its reported groups. The text is empty where all is well."""
    return [_caution(outcome, name, groups) for _, name, groups in outcome.reported_groups()]


def _caution(outcome: Outcome, name: str, groups: np.ndarray) -> Caution:
    setting, label = outcome.condition.setting, outcome.condition.label
    learners = groups & outcome.learning
    if not learners.any() or outcome.stopped_early:
        return Caution(label, name, "")
    regret, locked = outcome.regret(learners), locked_in(outcome, learners)
    policies = (setting.policies[index] for index in np.flatnonzero(groups))
    copying = setting.agents > 1 and any(map(tails.copies, policies))
    cost = outcome.arrays["regret/cost_of_lock_in"].mean() if copying else 0.0
    text = tails.tail_warning(regret, locked, cost)
    is_live = text.startswith(tails.MISSED) and (locked.any() or tails.is_prone_to_lock_in(setting))
    return Caution(label, name, text, tails.runs_to_settle(regret, locked, cost) if is_live else 0)


def said_aloud(cautions: list[Caution]) -> list[Notice]:
    # A group's warning is the whole condition's, if it holds all the learners.
    first: dict[tuple[str, str], Caution] = {}
    for each in cautions:
        first.setdefault((each.label, each.text), each)
    distinct = first.values()
    carried = [each for each in distinct if each.text.startswith(tails.CARRIED)]
    notices: list[Notice] = [HeavyTailNotice(f"{x.place}: {x.text}") for x in carried[:_MOST_SAID]]
    if (unsaid := len(carried) - _MOST_SAID) > 0:
        notices.append(
            HeavyTailNotice(f"{tails.CARRIED} in {unsaid} more; see the summary's warnings")
        )
    if live := [each for each in distinct if each.runs_needed]:
        worst = max(live, key=lambda each: each.runs_needed)
        others = len({each.label for each in live}) - 1
        more = f", here and in {counted(others, 'other condition')}" if others else ""
        found = worst.text.removesuffix("; add runs")
        notices.append(
            LockInNotice(
                f"{worst.place}: {found}. About {worst.runs_needed:,} runs would settle it{more}"
            )
        )
    return notices
