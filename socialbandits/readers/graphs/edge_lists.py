"""Reads edge lists: tables with a row for each edge."""

from collections.abc import Callable
from functools import partial
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.errors import require
from socialbandits.readers.cells import Row, as_number, is_value
from socialbandits.readers.columns import TITLE_ROWS, Column, column_of
from socialbandits.readers.graphs import headers
from socialbandits.readers.graphs.contact_columns import contact_columns
from socialbandits.readers.graphs.direction import direction_from_headings
from socialbandits.readers.graphs.end_columns import AS_LISTS, AS_NODES, Ends, end_columns
from socialbandits.readers.graphs.labels import (
    doubtful_labels,
    drop_nobody,
    merge_spellings,
    number_labels,
)
from socialbandits.readers.graphs.layers import LIKE_A_TIME, find_layers, is_time
from socialbandits.readers.graphs.options import ContactOptions, GraphOptions
from socialbandits.readers.graphs.parsed_graph import EdgeValues, ParsedGraph
from socialbandits.readers.questions import Options, ask
from socialbandits.readers.tables import CellTable

_AS_ALONE: dict[str, Options] = {"such a row names an agent with no tie": {"layout": "edges"}}
_NOT_TIES = (*headers.COUNTERS, "key", "visibility", "reciprocated", "dynamicfilter")
_NOT_TIMES = {*_NOT_TIES, *headers.NOT_ENDS}  # or known as times already


def from_table(
    table: CellTable, remark: Row | None, has_header: bool | None, options: GraphOptions
) -> ParsedGraph:
    """Return the graph of a table with a row for each edge.

    `remark` is the comment just above it, which may be its header. `has_header` is None if that
    must be told from the rows.
    """
    resolve_column = partial(headers.resolve_column, rows=table.rows, options=options)
    if isinstance(options, ContactOptions):
        header, body, ends, time, notices = contact_columns(table, remark, has_header, options)
    else:
        asked, time, notices = list(map(resolve_column, options.ends())), [], []
        header, body = headers.split_header(table, remark, asked, has_header)
        ends = end_columns(header, body, asked)
    _check_shape(body, header, ends, options)
    labels, source, target = number_labels(body.column(ends[0]), body.column(ends[1]))
    parsed = ParsedGraph("edge list", labels, source, target, None, used={"": {*ends}})
    parsed.notices += notices
    if header and header.cells[1:] in (row.cells for row in table.rows[:TITLE_ROWS]):
        parsed.short_header = len(header.cells) - 1
    first_cells = [row.cell(0) for row in body.rows]
    if all(map(str.isdecimal, first_cells)) and headers.counts_rows(first_cells):
        parsed.used[""].add(0)  # the rows' numbers tell the header and the ends
    top = min(row.number for row in (header or body.rows[0], body.rows[0]))
    if top > table.rows[0].number:
        parsed.titles = frozenset(row.number for row in table.rows if row.number < top)
        parsed.notices.append(f"skipped what is above row {top} as a title")
    if len(source) > 2 and (source[1:] == target[1:]).all():
        raise ask(table.rows, f"no row names two nodes, as in a table of nodes; {AS_NODES}")
    end_headings = list(map(header.cell, ends)) if header else []
    if isinstance(labels, list):
        is_row = header is not None and header.number >= table.rows[0].number  # and no comment
        # Among contacts it would be refused as a time.
        if is_row and not time and options.header is None and set(end_headings) <= set(labels):
            question = "the header comes again among the edges; remove it there"
            raise ask(table.rows, question, {"agents have those names": {"header": True}})
        if "" in labels and not options.layout:
            raise ask([], "a row lacks an end of its edge", _AS_ALONE)
        drop_nobody(parsed, doubtful_labels(parsed), options)
        merge_spellings(parsed, options)
    _add_values(parsed, header, body, ends, resolve_column)
    if header:
        direction_from_headings(parsed, *end_headings)
        others = {name: c + 1 for c, name in enumerate(header.headings) if c not in ends}
        if "type" in others and _direction_from_types(parsed, parsed.find(others["type"])):
            del others["type"]
        find_layers(parsed, others)
    if time:
        parsed.time_columns = [parsed.find(column + 1) for column in time]
    return parsed


def _direction_from_types(parsed: ParsedGraph, values: EdgeValues) -> bool:
    """Take each edge's direction from Gephi's column Type, and return whether it is that."""
    types = pc.utf8_lower(values.cells.cast(pa.string()))
    given, known = set(types.unique().to_pylist()) - {""}, {"directed", "undirected", "mutual"}
    if not given & {*known, "mixed"}:
        return False
    parsed.use(values)
    if given <= known:
        mutual = ["undirected", "mutual"] if "directed" in given else [*given, ""]
        parsed.set_direction(pc.is_in(types, pa.array(mutual)).to_numpy())
    else:
        parsed.hint_of_direction = f'{values.what} says "{min(given - known)}"'
    return True


def _check_shape(body: CellTable, header: Row | None, ends: Ends, options: GraphOptions) -> None:
    """Raise a `Question` at the first row that lacks an end, or has too many cells or too few."""
    rows = body.rows
    width = mode(len(row.cells) for row in rows)
    filled = mode(len(row.filled) for row in rows[:500])
    may_be_lists = not (options.source or isinstance(options, ContactOptions))
    for index, row in enumerate(rows):
        fault, answers = "", AS_LISTS if may_be_lists else {}
        if not row.cell(ends[0]) or not (row.cell(ends[1]) or options.layout):
            fault = f"{row.shown} lacks an end of its edge"
            if row.cell(ends[0]) and (header or all(len(x.filled) <= 3 for x in rows)):
                answers = _AS_ALONE | answers
        elif header and any(row.cells[len(header.cells) + (width > len(header.cells)) :]):
            fault = f"row {row.number} has {len(row.cells)} cells under {len(header.cells)} names"
        elif not (header or options.source) and len(row.cells) != width:
            if len(row.filled) not in (width, filled) and not (
                options.layout and len(row.cells) < width
            ):
                fault = f"row {row.number} has {len(row.cells)} cells where others have {width}"
        elif (
            "\n" in "".join(row.cells)
            and not options.layout
            and _swallows_rows(row, body.separator)
        ):
            fault = f"a quote in row {row.number} takes in the rows below; remove it"
            answers = {"the cell does run over several lines": {"layout": "edges"}}
        if fault:
            question = f"{fault}. If a name holds the separator, put it in quotes or set separator"
            raise ask([rows[0], row] if index else rows, question, answers)


def _swallows_rows(row: Row, separator: str | None) -> bool:
    """Return whether a cell runs over several lines, and the last of them looks like a row."""
    lines = (cell.rpartition("\n")[2] for cell in row.cells if "\n" in cell)
    return bool(separator) and any(len(x.split(separator)) == len(row.cells) for x in lines)


def _add_values(
    parsed: ParsedGraph,
    header: Row | None,
    body: CellTable,
    ends: Ends,
    resolve_column: Callable[[Column], Column],
) -> None:
    """Note in `parsed` the columns besides the ends that could be weights, ties or times."""

    def values(column: int) -> EdgeValues:
        """Return a column's cells, with the words that messages use for it."""
        name = header.cell(column) if header else ""
        what = f'column "{name}"' if name else f"column {column + 1}"
        place = partial(body.at, column=column)
        return EdgeValues(name or column + 1, what, body.column(column), place, column)

    def find(name: Column) -> EdgeValues:
        """Return the column that an option names, which must not be an end."""
        if name == "weight" and header is None and parsed.usual:
            return parsed.usual
        column = column_of(resolve_column(name), header, len(first.cells))
        require(column not in ends, f"column {column + 1} is an end of the edges; give another")
        return values(column)

    first, names = body.rows[0], header.headings if header else []
    spare = [c for c in range(len(first.cells)) if c not in ends and is_value(first.cell(c))]
    later = [c for c in spare if c > max(ends) and as_number(first.cell(c)) is not None]
    if header is None and max(ends) + 1 in spare and first.cell(max(ends) + 1):
        later = [max(ends) + 1]
    usual = names.index("weight") if "weight" in names else None
    if usual is None and (len(later) == 1 or (later and not header)):
        usual = later[0]
    others = [
        column
        for column, name in enumerate(names)
        if column not in ends and name not in _NOT_TIES and not is_time(name)
    ]
    parsed.usual = None if usual is None else values(usual)
    parsed.possible_ties = list(map(values, others)) if header else [*filter(None, [parsed.usual])]
    parsed.finder = find
    parsed.maybe_times = [
        values(column)
        for column, cell in enumerate(first.cells)
        if column not in ends
        and LIKE_A_TIME.search(cell)
        and not {*names[column : column + 1]} & _NOT_TIMES
    ]
