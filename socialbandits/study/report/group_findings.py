"""The answer of a study that compares the groups within its conditions."""

from functools import partial

from socialbandits.results.report.formatting import difference_in, spoken
from socialbandits.results.report.sentences import (
    MOST_NAMED,
    Finding,
    compared,
    joined,
    quoted,
    values_in,
)
from socialbandits.stats.differences import HIGHER, LOWER, Difference
from socialbandits.stats.intervals import Estimate
from socialbandits.study.records import Records
from socialbandits.study.report.glossary import columns_of
from socialbandits.study.report.leading_measures import why_wide
from socialbandits.world.groups import ALL, REST


def is_about_groups(records: Records) -> bool:
    """Return whether a study compares the groups within conditions, and not the conditions."""
    count = len(records.conditions)
    is_apart = count == 1 or (records.style["panels"] and count <= MOST_NAMED)
    return bool(is_apart and len(records.points_in("contrasts")) == count)


def _is_among(pairs: list[set[str]], *pair: str) -> bool:
    """Return whether two names are one of the pairs, in either order."""
    return set(pair) in pairs


def is_told_by_group(records: Records, name: str) -> bool:
    """Return whether a measure is a kind of regret that has a value for every group."""
    if name != "regret_per_play":
        return name == "regret"
    is_compared = name in set(records.tables["contrasts"]["measure"])
    return is_compared and bool(records.tables["summary"][name].notna().all())


def of_groups(records: Records, name: str) -> Finding:
    """Return a finding that compares each group's regret, or that per play, with the last's."""
    stem = "ci" if name == "regret" else name
    items: list[str] = []
    differences: dict[tuple[str, str], dict[str, Difference]] = {}
    for point, condition in enumerate(records.conditions):
        rows = records.rows("summary", point).set_index("group").drop(index=ALL)
        names = {group: quoted(group) for group in rows.index}
        if REST in names:
            names[REST] = f"the rest ({rows['policy'][REST]})"
        estimates = {
            names[group]: Estimate(*row[[name, f"{stem}_low", f"{stem}_high"]])
            for group, row in rows.iterrows()
        }
        contrasts = records.rows("contrasts", point).query("measure == @name")
        clear = contrasts[contrasts["verdict"].isin([LOWER, HIGHER])]
        apart = [{names[row.group], names[row.against]} for row in clear.itertuples()]
        values = values_in(estimates, False, "for", partial(_is_among, apart))
        items.append(f"{records.in_words(point)}: {values}")
        for _, row in contrasts[contrasts["against"] == rows.index[-1]].iterrows():
            own = differences.setdefault((names[row["against"]], names[row["group"]]), {})
            own[quoted(records.in_words(point))] = difference_in(row, condition["runs"])
    largest = sorted(
        differences, key=lambda key: -max(abs(x.estimate.value) for x in differences[key].values())
    )
    sentences = [
        compared(last, differences[last, group], False, group)
        for last, group in largest[:MOST_NAMED]
    ]
    if len(largest) > MOST_NAMED:
        lasts = joined(list(dict.fromkeys(last for last, _ in differences)))
        sentences.append(
            f"Those are the {MOST_NAMED} largest differences from {lasts}; "
            "the table of groups has all."
        )
    sentences += [why_wide(records)] if name == "regret" else []
    return Finding(sentences, {spoken(name): columns_of(records)[name].meaning}, items)
