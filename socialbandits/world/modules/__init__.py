"""The modules of a round. Each is one file, and one line of the list here."""

from socialbandits.world.module import Module
from socialbandits.world.modules import (
    activity,
    ages,
    arrivals,
    changes,
    drift,
    meetings,
    new_arm,
    rewiring,
    sight,
    tastes,
    turnover,
)

# Within each moment of a round, they take their steps in this order.
MODULES: list[type[Module]] = [
    drift.Drift,
    new_arm.Launch,
    changes.Changes,
    arrivals.Arrivals,
    turnover.Turnover,
    meetings.Meetings,
    tastes.OwnMeans,
    activity.Activity,
    sight.ImperfectSight,
    ages.Ages,
    rewiring.Revision,
]


def module_keys() -> list[str]:
    """Return the keys by which a condition sets a module, such as "turnover"."""
    return [module.key for module in MODULES if module.key]
