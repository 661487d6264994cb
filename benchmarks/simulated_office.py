"""Writes scenarios/simulated-office.csv: who meets whom in a made-up office, over one week.

Three teams of eight work in half hours from 9 to 17. Each person is in on four of the five days.
People meet in pairs within their team, and at lunch at mixed tables.
"""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

TEAMS, SIZE, DAYS = "abc", 8, 5


def contacts(rng):
    people = [f"{team}{number}" for team in TEAMS for number in range(1, SIZE + 1)]
    day_off = dict(zip(people, rng.integers(DAYS, size=len(people)), strict=True))
    for day, date in enumerate(pd.date_range("2024-03-04 09:00", periods=DAYS)):
        present = [person for person in people if day_off[person] != day]
        for time in pd.date_range(date, periods=16, freq="30min"):
            if time.hour == 12:
                tables = np.array_split(rng.permutation(present), 6)
                pairs = [pair for table in tables for pair in combinations(sorted(table), 2)]
            else:
                mates = (pair for pair in combinations(present, 2) if pair[0][0] == pair[1][0])
                pairs = [pair for pair in mates if rng.random() < 0.1]
            yield from ((f"{time:%Y-%m-%d %H:%M}", *pair) for pair in sorted(pairs))


if __name__ == "__main__":
    table = pd.DataFrame(contacts(np.random.default_rng(0)), columns=["time", "source", "target"])
    table.to_csv(Path(__file__).parent.parent / "scenarios/simulated-office.csv", index=False)
