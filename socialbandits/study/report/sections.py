"""The tables of a study's page."""

from collections.abc import Iterator, Sequence

import pandas as pd

from socialbandits.results.report.formatting import difference_in, spoken
from socialbandits.results.report.page import Section, table_section
from socialbandits.results.report.sentences import cell_of, together
from socialbandits.results.report.table_layout import Table
from socialbandits.study.measures import all_measures
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.camps import OF_A_CAMP
from socialbandits.study.records import Records
from socialbandits.study.report.glossary import PAIRED, glossary
from socialbandits.study.report.leading_measures import added_nulls
from socialbandits.study.report.tables import labelled, share_columns

_AVERAGED = (
    "Each is a mean with its 95% interval. If only some runs have a value, they are counted."
)


def table_sections(records: Records, leading: list[str]) -> tuple[list[Section], list[Section]]:
    """Return the sections of tables that hold a leading measure, and then the others."""
    of_measures = (_of_measure(records, each, leading) for each in all_measures())
    sections = [_regret(records), *filter(None, of_measures), *_groups(records)]
    sections += [*(camps := list(_camps(records))), _tails(records)]
    first = [
        next((each for each in sections if spoken(name) in each.terms), None) for name in leading
    ]
    first += camps if "homophily" in leading else []
    ahead = list({each.heading: each for each in first if each}.values())
    return ahead, [each for each in sections if all(each is not other for other in ahead)]


def differences_table(
    records: Records,
    rows: pd.DataFrame,
    keys: list[str],
    names: Sequence[str],
    caption: str = "",
    shares: Sequence[str] = (),
) -> Table:
    """Return a table of differences with a column for each named measure, from a row for each."""
    cells: dict[tuple, dict[str, str]] = {}
    shares = [*shares, *share_columns(records)]
    runs = rows.groupby(["point", *keys])["pairs"].transform("max")
    for _, row in rows.assign(most=runs)[rows["measure"].isin(names)].iterrows():
        name = row["measure"]
        if cell := cell_of(difference_in(row, row["most"]), name in shares):
            cells.setdefault((records.label(row["point"]), *row[keys]), {})[name] = cell
    found = [name for name in names if any(name in own for own in cells.values())]
    body = [[*named, *(own.get(name, "") for name in found)] for named, own in cells.items()]
    shown = pd.DataFrame(body, columns=list(map(spoken, ["condition", *keys, *found])))
    return Table(shown, caption, 1 + len(keys))


def _of_groups(records: Records, names: list[str]) -> Table:
    """Return a table of some of the summary's columns, with a row for each group."""
    shown = labelled(records, records.tables["summary"], ["group", *names])
    return Table(shown, keys=1 + ("group" in shown))


def _versus(records: Records, table: str, names: Sequence[str]) -> list[Table]:
    """Return the table of some measures less the baseline's or null model's, if there is one."""
    if table not in records.tables:
        return []
    role = "null_model" if table == "versus_null" else "baseline"
    caption = f"Less the {spoken(role)}"
    rows = records.tables[table]
    rows = rows[~rows["point"].isin(added_nulls(records))]
    return [differences_table(records, rows, [role], names, caption)]


def _regret(records: Records) -> Section:
    """Return the section with the tables of regret."""
    tables = [_of_groups(records, ["regret", "ci", "policy", "sees", "agents", "runs"])]
    whole = records.whole_rows().rename(columns=lambda x: x.replace("compared_", "learners’_"))
    has_scripts = (whole["compared"] == "learners").any()
    if has_scripts or (whole["baseline"] != "").any():
        rows = whole if has_scripts else whole[whole["baseline"] != ""]
        names = ["learners’_regret"] if has_scripts else []
        shown = labelled(records, rows, [*names, "baseline", "ratio"])
        if "baseline" in shown:
            cells = [cell_of(difference_in(row, row["runs"])) for _, row in rows.iterrows()]
            shown.insert(shown.columns.get_loc("baseline") + 1, "difference", cells)
        tables.append(Table(shown, "Against the baseline" if "baseline" in shown else "Learners"))
    text = "Means over agents and runs. Brackets hold 95% intervals over runs."
    return table_section(
        "Regret", text, glossary(records), *tables, *_versus(records, "versus_null", ["regret"])
    )


def _of_measure(records: Records, measure: type[Measure], leading: list[str]) -> Section | None:
    """Return the section with a measure's tables, or None if it has nothing to show."""
    names = [name for name in measure.columns_in(records) if name in records.tables["summary"]]
    first = [name for name in leading if name in names]
    if not names or not (first or measure.is_reported(records)):
        return None
    names = list(dict.fromkeys([*first, *names]))
    values = Table(labelled(records, records.whole_rows(), names))
    if len(values.rows.columns) == 1:
        return None
    versus = [x for t in ("versus_baseline", "versus_null") for x in _versus(records, t, names)]
    text = together(_AVERAGED, PAIRED if versus else "")
    return table_section(measure.heading, text, glossary(records), values, *versus)


def _groups(records: Records) -> Iterator[Section]:
    """Yield the section that compares the groups within conditions, if there are any."""
    if (rows := records.tables.get("contrasts")) is not None:
        names = list(rows["measure"].unique())
        differences = differences_table(
            records, rows, ["group", "against"], names, "Each group less another in the same run"
        )
        yield table_section(
            "Groups", PAIRED, glossary(records), _of_groups(records, names[1:]), differences
        )


def _camps(records: Records) -> Iterator[Section]:
    """Yield the section with a row for each camp, if there are any."""
    if (table := records.tables.get("camps")) is not None:
        rows = table.assign(camp=table["name"])
        shares = [name for name, column in OF_A_CAMP.items() if column.is_share]
        shown = Table(labelled(records, rows, ["camp", "agents", *OF_A_CAMP], shares), keys=2)
        meanings = {spoken(name): column.meaning for name, column in OF_A_CAMP.items()}
        meanings["camp"] = "Agents who share their tastes"
        yield table_section("Camps", "Means over runs, after the last round.", meanings, shown)


def _tails(records: Records) -> Section:
    """Return the section on how regret differs from run to run."""
    names = ["locked_in", "sd", "median", "q90", "q99", "worst", "worst_run", "warning"]
    text = "How regret differs from run to run. The share locked in has an exact interval."
    compared = ["locked_in"] if records.tables["summary"]["locked_in"].any() else []
    tables = _of_groups(records, names), *_versus(records, "versus_baseline", compared)
    return table_section("Tails", text, glossary(records), *tables)
