"""What a study's columns mean, in a line each. A measure brings the meanings of its own."""

from socialbandits.results.report.formatting import spoken
from socialbandits.study.measures import all_measures
from socialbandits.study.measures.base import Column
from socialbandits.study.records import Records

REGRET = (
    "The expected reward that an agent has lost by the last round, beside always playing a best arm"
)
INTERVALS = "Each bracket holds a 95% interval. Verdicts allow for how many comparisons there are."
IN_POINTS = "Differences of shares are in percentage points."
PAIRED = (
    "Differences are paired run by run. One is inconclusive if chance could give it somewhere "
    "among all the pairs of the study, even if its own interval misses 0. Where some runs lack a "
    "measure, the pairs are counted, and the difference need not be one mean less the other. "
    f"{IN_POINTS}"
)
_OF_EVERY_STUDY = {
    "regret": Column(REGRET),
    "locked_in": Column(
        "The share of runs in whose last tenth under 1% of the learners’ plays go to arms near "
        "the best: within a twentieth of the way to the worst",
        is_share=True,
    ),
}
_OTHERS = {
    "sees": "What the policy is told beyond its own rewards",
    "learners’ regret": "The mean regret of the agents who follow no script, or of all if all do",
    "baseline": "The condition that this one is compared with",
    "difference": "The learners’ regret less that in the baseline, paired run by run; it is "
    "inconclusive if chance could give it somewhere among all the pairs of the study",
    "ratio": "The learners’ regret over that in the baseline",
    "null model": "It has the same draws. Under rewiring it judges blindly: it swaps at random, or "
    "grows by a fixed random liking for each other agent. Contacts come in shuffled windows",
    "sd": "The standard deviation of regret over runs",
    "median": "Half the runs have no more regret than this",
    "q90": "Nine runs in ten have no more regret than this",
    "q99": "99 runs in 100 have no more regret than this",
    "worst": "The highest regret of any run",
    "warning": "Why the interval of regret is much wider than the runs’ spread would suggest",
    "worst run": "That run’s number, by which it can be played again",
}


def columns_of(records: Records) -> dict[str, Column]:
    """Return every column that a study's measures give, by name."""
    own = (each.columns_in(records).items() for each in all_measures())
    return _OF_EVERY_STUDY | {name: column for items in own for name, column in items}


def glossary(records: Records) -> dict[str, str]:
    """Return the meaning of every column of a study's page, by its heading."""
    return _OTHERS | {spoken(name): each.meaning for name, each in columns_of(records).items()}
