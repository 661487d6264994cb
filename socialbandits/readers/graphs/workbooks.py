"""Reads graphs in workbooks: one sheet's table, or the sheets that NodeXL saves."""

from dataclasses import replace

from socialbandits.errors import InputError, counted, located
from socialbandits.readers.cells import Row, heading
from socialbandits.readers.graphs import node_tables
from socialbandits.readers.graphs.layers import chosen_part
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.graphs.table_layouts import from_table
from socialbandits.readers.questions import Question
from socialbandits.readers.tables import CellTable


def from_workbook(sheets: dict[str, CellTable], options: GraphOptions) -> ParsedGraph:
    """Return the graph in a workbook: NodeXL's, or that of the chosen or only sheet with one."""
    if options.part is None and {"Edges", "Vertices"} <= sheets.keys():
        return _from_nodexl(sheets, options)
    names = list(sheets)
    if options.part is None and len(names) > 1:
        named = [name for name in names if name.lower() == "edges"]
        names = named or [each for each in names if _may_be_graph(sheets[each], options)]
    name = chosen_part(names or list(sheets)[:1], "sheet", options)
    parsed = from_table(sheets[name], options)
    parsed.used = {name: parsed.used[""]}
    return parsed


def _may_be_graph(table: CellTable, options: GraphOptions) -> bool:
    """Return whether a sheet reads as a graph, or would once a question is answered."""
    try:
        from_table(table, options)
    except InputError as error:
        is_table = any(len(row.filled) > 1 for row in table.rows)
        return is_table and isinstance(error, Question) and bool(error.answers)
    return True


def _from_nodexl(sheets: dict[str, CellTable], options: GraphOptions) -> ParsedGraph:
    """Read the edges, the vertices that have none, and the direction among the settings."""
    skipped: set[str] = set()
    vertices, of_vertices = _visible_rows(sheets["Vertices"].rows, ["vertex"], skipped, options)
    edges, of_edges = _visible_rows(sheets["Edges"].rows, ["vertex1", "vertex2"], skipped, options)
    parsed = from_table(replace(sheets["Edges"], rows=edges), options)
    parsed.used = {"Edges": parsed.used[""] | of_edges}
    with located('the sheet "Vertices"'):
        key, names = node_tables.add_table(parsed, vertices, options, of_nodexl=bool(of_vertices))
    parsed.used["Vertices"] = {key, *of_vertices}
    parsed.attribute_columns = {("Vertices", column): name for column, name in names.items()}
    if skipped:
        parsed.notices.append(f"left out {counted(len(skipped), 'node')} that NodeXL skips")
    # The settings are one of several tables that stand side by side.
    for row in sheets["Misc"].rows if "Misc" in sheets else ():
        if "Graph Directedness" in row.cells:
            column = row.cells.index("Graph Directedness")
            parsed.directed = row.cell(column + 1) == "Directed"
            parsed.used["Misc"] = {column, column + 1}
    return parsed


def _visible_rows(
    rows: list[Row], keys: list[str], skipped: set[str], options: GraphOptions
) -> tuple[list[Row], set[int]]:
    """Return the header and the rows that NodeXL reads, and the columns that decide it.

    A vertex that is marked Skip is added to `skipped`, and its edges go with it.
    """
    header = next((row for row in rows[:2] if set(keys) <= set(row.headings)), None)
    if header is None:
        return rows, set()
    columns = [header.headings.index(key) for key in keys]
    marks = [column for column, name in enumerate(header.headings) if name == "visibility"]
    shown = [header]
    for row in rows[rows.index(header) + 1 :]:
        labels = [row.cell(column) for column in columns]
        is_skipped = any(heading(row.cell(mark)) in ("skip", "skip0", "0") for mark in marks)
        if is_skipped and not options.all_ties:
            skipped.update(labels if len(labels) == 1 else ())
        elif any(labels) and skipped.isdisjoint(labels):
            shown.append(row)
    return shown, {*columns, *marks}
