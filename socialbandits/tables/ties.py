"""The table of who follows whom, with false discoveries held in check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from socialbandits.errors import counted
from socialbandits.fitting.games import Games, Person
from socialbandits.fitting.ties import Pulls
from socialbandits.tables.fits import NO_FLAGS

_FEW = 20  # choices
_CAUTIONS = {
    "few choices": "too few choices to show a tie",
    "only one arm": "a watcher who only ever chose one arm",
}


def ties_table(games: Games, people: list[Person], pulls: list[Pulls], fdr: float) -> pd.DataFrame:
    """A row for each person and each other seat in their game."""
    pairs = zip(people, pulls, strict=True)
    table = pd.concat([_rows(*pair, games.knows_sights) for pair in pairs], ignore_index=True)
    table.insert(5, "p", ndtr(-table["z"]))
    table.insert(6, "q", false_discovery_control(table["p"]))
    table.insert(7, "is_tie", table["q"] <= fdr)
    return table


def _rows(person: Person, pulls: Pulls, knows_sights: bool) -> pd.DataFrame:
    game, seat = person
    others = np.delete(np.arange(len(game.players)), seat)
    has_one_arm = len(np.unique(game.arms[game.by_person[:, seat], seat])) == 1
    flags = [
        "; ".join(
            ["few choices"] * (count < max(_FEW, len(others))) + ["only one arm"] * has_one_arm
        )
        for count in pulls.occasions.tolist()
    ]
    who = {"game": game.name, "watcher": person.label, "watched": [game.players[n] for n in others]}
    found = {"weight": pulls.weight * 1.0, "z": pulls.z * 1.0, "choices": pulls.occasions}
    seen = {"could_see": np.isin(others, game.sights[seat].seats)} if knows_sights else {}
    return pd.DataFrame(who | found | seen | {"flags": [each or NO_FLAGS for each in flags]})


def cautions(ties: pd.DataFrame) -> Iterator[str]:
    for flag, meaning in _CAUTIONS.items():
        if count := int(ties["flags"].str.contains(flag).sum()):
            yield f"{count:,} of {counted(len(ties), 'pair')} have {meaning}; see flags in ties.csv"
    if "could_see" in ties and (blind := int((ties["is_tie"] & ~ties["could_see"]).sum())):
        yield (
            f"the watcher could not see the watched in {blind} of the "
            f"{counted(int(ties['is_tie'].sum()), 'tie')} found; that is chance, or a shared cue"
        )
