"""The table of who follows whom, with false discoveries held in check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from socialbandits.analyses.fitting.games import Games, Person
from socialbandits.analyses.fitting.tables import NO_FLAGS
from socialbandits.analyses.ties.logit import TieWeights
from socialbandits.analyses.ties.misfit import misfits
from socialbandits.errors import counted

NO_VERDICT = "no verdict"
_FEW = 20  # choices
_CAUTIONS = {
    "few choices": "too few choices to show a tie",
    "only one arm": "a watcher who only ever chose one arm",
}


def ties_table(
    games: Games, people: list[Person], found: list[TieWeights], fdr: float
) -> pd.DataFrame:
    """Return a row for each person and each other seat in their game.

    Where the logit misfits, `p` and `q` would be wrong, so they are NaN.
    """
    each = zip(people, found, _withheld(people, found), strict=True)
    table = pd.concat([_rows(*own, games.company == "listed") for own in each], ignore_index=True)
    is_judged = ~table["flags"].str.contains(NO_VERDICT)
    table.insert(5, "p", ndtr(-table["z"]).where(is_judged))
    table.insert(6, "q", np.nan)
    if is_judged.any():
        table.loc[is_judged, "q"] = false_discovery_control(table["p"][is_judged])
    table.insert(7, "is_tie", table["q"] <= fdr)
    return table


def players_table(games: Games) -> pd.DataFrame:
    """Return a row for each seat of each game, which says whether a person played in it."""
    return pd.DataFrame(
        {"game": game.name, "player": label, "is_person": bool(game.by_person[:, seat].any())}
        for game in games.games
        for seat, label in enumerate(game.players)
    )


def _withheld(people: list[Person], found: list[TieWeights]) -> Iterator[list[str]]:
    """Yield each person's flag for the narrowest level that misfits, if any does.

    One person's test can miss, so a group that plainly misfits is withheld whole.
    """
    by_game = defaultdict(list)
    for person, own in zip(people, found, strict=True):
        by_game[person.game.name].append(own.misfit)
    in_game = {name: misfits(np.array(z)) for name, z in by_game.items()}
    in_all = misfits(np.array([own.misfit for own in found]))
    for person, own in zip(people, found, strict=True):
        alone = misfits(own.misfit[None])
        levels = {"watcher": alone, "game": in_game[person.game.name], "recording": in_all}
        yield [f"{NO_VERDICT}: the {level} misfits" for level, does in levels.items() if does][:1]


def _rows(
    person: Person, found: TieWeights, withheld: list[str], knows_sights: bool
) -> pd.DataFrame:
    """Return one person's rows of the table of ties."""
    game, seat = person
    others = np.delete(np.arange(len(game.players)), seat)
    has_one_arm = len(np.unique(game.arms[game.by_person[:, seat], seat])) == 1
    own = ["only one arm", *withheld] if has_one_arm else withheld
    is_few = found.occasions < max(_FEW, len(others))
    flags = ["; ".join(["few choices", *own] if each else own) for each in is_few]
    who = {"game": game.name, "watcher": person.label, "watched": [game.players[n] for n in others]}
    columns = {"weight": found.weight * 1.0, "z": found.z * 1.0, "choices": found.occasions}
    seen = {"could_see": np.isin(others, _seen(person))} if knows_sights else {}
    return pd.DataFrame(who | columns | seen | {"flags": [each or NO_FLAGS for each in flags]})


def _seen(person: Person) -> Sequence[int]:
    """Return the seats that a person could see."""
    game, seat = person
    return game.listed_sights[seat].seats if game.listed_sights else range(len(game.players))


def cautions(ties: pd.DataFrame) -> Iterator[str]:
    """Yield notices about pairs with no verdict, few choices, or a tie without sight."""
    if count := int(ties["q"].isna().sum()):
        yield (
            f"there is {NO_VERDICT} on {count:,} of {counted(len(ties), 'pair')}, since others’ "
            "older choices matter, and the test holds only the last round; see flags in ties.csv"
        )
    for flag, meaning in _CAUTIONS.items():
        if count := int(ties["flags"].str.contains(flag).sum()):
            yield f"{count:,} of {counted(len(ties), 'pair')} have {meaning}; see flags in ties.csv"
    if "could_see" in ties and (blind := int((ties["is_tie"] & ~ties["could_see"]).sum())):
        yield (
            f"the watcher could not see the watched in {blind} of the "
            f"{counted(int(ties['is_tie'].sum()), 'tie')} found; that is chance, or a shared cue"
        )
