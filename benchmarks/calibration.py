"""How often every kind of interval covers, for docs/findings/calibration.md.

python benchmarks/calibration.py [CASE …]

It runs the cases of tests/calibration at ten times their size, and fails if any is off.
"""

import sys
import warnings

from manual import DOCS, publish, table

import socialbandits as sb

sys.path.insert(0, str(DOCS.parent))
from tests.calibration import analyses, people, studies

SIZE = 10


def right(tally):
    return f"{1 - tally.wrong / tally.tried:.1%}"


def publish_lock_in(tallies):
    found = {each.what: right(each) for each in tallies}
    columns = {name: f"{name}: regret" for name in studies.SMALL_GROUPS}
    columns |= {name: f"summary: {name}" for name in ("difference", "ratio", "verdict")}
    columns["band"] = "curves: ci"
    rows = [[x, *(found[f"{x}, {key}"] for key in columns.values())] for x in studies.SCALES]
    publish("coverage", table(["Arms", *columns], rows))


def summed_up(case, tallies):
    """Its share that is right over all its kinds, and the worst kind."""
    checks = [each for each in tallies if each.allowed <= 0.1]
    worst = max(checks, key=lambda each: each.wrong / each.tried)
    mean = 1 - sum(each.wrong / each.tried for each in checks) / len(checks)
    return [f"`{case.__name__}`", len(checks), f"{mean:.1%}", right(worst), worst.what]


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    cases, rows, failed = [*studies.CASES, *analyses.CASES, *people.CASES], [], []
    for case in (each for each in cases if each.__name__ in sys.argv or len(sys.argv) == 1):
        tallies = list(case(SIZE))
        print(
            *(f"{x.what}: {x.wrong:,} wrong of {x.tried:,}" for x in tallies), sep="\n", flush=True
        )
        failed += [each.what for each in tallies if not each.is_credible]
        if case is studies.lock_in:
            publish_lock_in(tallies)
        else:
            rows.append(summed_up(case, tallies))
    if len(rows) == len(cases) - 1:
        publish(
            "calibration", table(["Case", "Kinds", "Right, on average", "Lowest", "That is"], rows)
        )
    sys.exit(f"Beyond chance: {'; '.join(failed)}" if failed else 0)
