"""The sentences that say which ties were found."""

import pandas as pd

from socialbandits.errors import counted
from socialbandits.results.report.formatting import readable
from socialbandits.results.report.sentences import quoted

ASSUMES = (
    "A tie means that one player’s last choice predicts another’s next, beyond the other’s own "
    "rewards and habits. A cue that both get from outside, such as a hint on the screen, looks "
    "just the same."
)
UNCHECKED = (
    "There is no verdict. An earlier version judged these pairs without checking that the test "
    "suits the data, so the false discovery rate of its ties is unknown. The table and the network "
    "are as it stored them; run ties again."
)


def verdicts(table: pd.DataFrame, fdr: float) -> list[str]:
    """Return sentences on what was found, and on why any pairs have no verdict."""
    judged, withheld = with_verdict(table), table[table["q"].isna()]
    texts = [_found(judged, fdr)] if len(judged) else []
    if len(withheld):
        pairs = counted(len(withheld), "ordered pair")
        pairs = f"{pairs} more" if len(judged) else f"the {pairs}"
        texts.append(
            f"There is no verdict on {pairs}. {_misfit_sentence(table)} The test holds only the "
            "last round, so it would take look-alikes for ties. The table has those pairs’ "
            "weights, which do not show who follows whom."
        )
    return texts


def with_verdict(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the pairs that have a verdict."""
    return table[table["q"].notna()]


def _misfit_sentence(table: pd.DataFrame) -> str:
    """Return a sentence that counts the watchers and games that the logit fits badly."""
    people = table.drop_duplicates(["game", "watcher"])
    alone = int(people["flags"].str.contains("the watcher misfits").sum())
    whom = [f"{alone:,} of the {counted(len(people), 'watcher')} singly"] if alone else []
    if people["flags"].str.contains("the recording misfits").any():
        whom.append("the recording as a whole")
    elif games := people["game"][people["flags"].str.contains("the game misfits")].nunique():
        whom.append(f"{counted(games, 'game')} as a whole")
    return f"What others did before the last round predicts choices, for {' and for '.join(whom)}."


def _found(table: pd.DataFrame, fdr: float) -> str:
    """Return sentences on how many ties were found."""
    found = int(table["is_tie"].sum())
    text = (
        f"Found {counted(found, 'tie')} among {counted(len(table), 'ordered pair')}, at a false "
        f"discovery rate of {100 * fdr:g}%."
    )
    if "could_see" in table:
        seen = table["is_tie"][table["could_see"]]
        text += f" The watcher could see the watched in {len(seen):,} pairs, and {seen.sum():,} of "
        text += "those are ties."
    if not found:
        text += " That does not show that there are none: short games hide them."
    return text


def found_ties(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the ties that were found, rounded for reading."""
    ties = table[table["is_tie"]].drop(columns="is_tie")
    return readable(ties.assign(**{name: ties[name].map("{:.2g}".format) for name in "pq"}))


def strongest(judged: pd.DataFrame) -> str:
    """Return a sentence that names the pair with the strongest evidence.

    It gives no weight, since the highest of many overstates the truth.
    """
    row = judged.loc[judged["z"].idxmax()]
    if not row["z"] > 0:
        return "No pair with a verdict has a weight above 0."
    watcher, watched, game = map(quoted, row[["watcher", "watched", "game"]])
    text = f"The evidence is strongest that {watcher} follows {watched} in game {game}."
    if not row["is_tie"]:
        return f"{text} Among {counted(len(judged), 'pair')}, even that is inconclusive."
    if others := int((~judged["is_tie"]).sum()):
        text += f" The evidence for {counted(others, 'other pair')} is inconclusive."
    return text
