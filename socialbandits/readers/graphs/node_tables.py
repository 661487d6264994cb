"""Reads a table of nodes: its columns become attributes, and its further rows become agents."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from socialbandits.core.input_files import UsedColumns
from socialbandits.errors import InputError, counted, require
from socialbandits.readers.cells import MISSING, R_MISSING, Row, as_number, check_decimal_marks
from socialbandits.readers.columns import TITLE_ROWS
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.graphs.labels import are_one, spelling
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.questions import ask
from socialbandits.readers.tables import is_workbook, read_table

_KEYS = ("id", "nodeid", "node", "vertex", "name", "label")  # the likeliest first


def add_file(parsed: ParsedGraph, content: FileContent, options: GraphOptions) -> UsedColumns:
    """Add the table of nodes that a file holds, and return what was read of it."""
    # Under one heading alone, a space is part of a name.
    is_one_column = not is_workbook(content) and re.match(
        r'\s*"?\w+"? *\n[^,;|\t]*\Z', content.text
    )
    sheet, table = read_table(content, "\t" if is_one_column else None)
    parsed.notices += [f"in the table of nodes, {notice}" for notice in content.notices]
    key, names = add_table(parsed, table.rows, options)
    titles = frozenset(range(1, _header_in(table.rows).number))
    attributes = {(sheet, column): name for column, name in names.items()}
    return UsedColumns(
        {sheet: frozenset({key})}, table.separator, options.encoding, attributes, titles=titles
    )


def add_table(
    parsed: ParsedGraph, rows: list[Row], options: GraphOptions, of_nodexl: bool = False
) -> tuple[int, dict[int, str]]:
    """Add a table's agents and attributes to the graph; return the labels' column and the others'.

    NodeXL lets a vertex have several rows, so a column in which those differ is left out.
    """
    labels = list(parsed.labels.tolist() if hasattr(parsed.labels, "tolist") else parsed.labels)
    position = {str(label): index for index, label in enumerate(labels)}
    header = _header_in(rows)
    body = rows[rows.index(header) + 1 :]
    key = header.headings.index("vertex") if of_nodexl else _key_column(header, body, position)
    body = _respelt(body, key, position, options)
    own: dict[str, Row] = {}
    in_conflict: set[int] = set()
    for row in body:
        require(row.cell(key), f"{row.at(key)}: the node is missing; fill the gap")
        require(
            not any(row.cells[len(header.cells) :]),
            f"row {row.number} has more cells than the header; put quotes around names",
        )
        earlier = own.setdefault(row.cell(key), row)
        in_conflict.update(c for c, cell in enumerate(row.cells) if cell != earlier.cell(c))
        require(
            of_nodexl or earlier.cells == row.cells,
            f'{row.at(key)}: "{row.cell(key)}" is in row {earlier.number} too; keep one of them',
        )
    columns = [c for c, name in enumerate(header.cells) if name and c not in {key, *in_conflict}]
    columns = [c for c in columns if any(row.cell(c) for row in body)]
    for name in map(header.cell, columns):
        require(header.cells.count(name) == 1, f'two columns are named "{name}"; rename one')
    added = [name for name in own if name not in position]
    if added:
        parsed.notices.append(
            f"added {counted(len(added), 'agent')} with no edge from the table of nodes, "
            f'such as "{added[0]}"'
        )
        are_numbers = not isinstance(parsed.labels, list) and all(map(_is_whole, added))
        parsed.labels = [*labels, *map(int, added)] if are_numbers else [*position, *added]
    if absent := [name for name in position if name not in own]:
        parsed.notices.append(
            f"the table of nodes has no row for {counted(len(absent), 'agent')}, "
            f'such as "{absent[0]}"'
        )
    attributes = {name: [*each, *[None] * len(added)] for name, each in parsed.attributes.items()}
    with_commas = {x for row in body for x in map(row.cell, columns) if "," in x and as_number(x)}
    for column in columns:
        if (name := header.cell(column)) in attributes:
            parsed.notices.append(f'the attribute "{name}" is that of the table of nodes')
        cells = [own[node].cell(column) if node in own else "" for node in [*position, *added]]
        attributes[name] = _typed(cells, with_commas)
        words = [
            x for x in body if x.cell(column) not in MISSING and as_number(x.cell(column)) is None
        ]
        if 0 < 2 * len(words) < sum(cell not in MISSING for cell in cells):
            parsed.notices.append(
                f'read "{name}" as text, because row {words[0].number} has no number'
            )
    parsed.attributes = dict(attributes)
    return key, {column: header.cell(column) for column in columns}


def _header_in(rows: list[Row]) -> Row:
    """Return the first row with a heading such as "id", or else the widest row near the top."""
    top = rows[:TITLE_ROWS]
    headed = (row for row in top if set(row.headings) & set(_KEYS))
    return next(headed, None) or max(top, key=lambda row: len(row.cells) - (not row.cells[-1]))


def _respelt(
    body: list[Row], key: int, labels: Collection[str], options: GraphOptions
) -> list[Row]:
    """Return the rows with their nodes spelt as in the graph, so that nobody is added twice."""
    strangers = {row.cell(key) for row in body}.difference(labels)
    spelt = {spelling(label): label for label in labels} if strangers else {}
    twins = {name: spelt[spelling(name)] for name in strangers if spelling(name) in spelt}
    if not twins or not are_one(*min(twins.items()), options):
        return body
    return [
        Row(row.number, [twins.get(x, x) if c == key else x for c, x in enumerate(row.cells)])
        for row in body
    ]


def _key_column(header: Row, body: list[Row], position: dict[str, int]) -> int:
    """Return the column that holds the most of the graph's labels, or ask if that is unclear."""
    headed = [header.headings.index(name) for name in _KEYS if name in header.headings]
    first = header.cells.index(header.filled[0])
    columns = headed or list(range(first, -1, -1))
    cells = {column: [row.cell(column) for row in body] for column in columns}
    matches = {column: len(position.keys() & cells[column]) for column in columns}
    key = max(columns, key=matches.__getitem__)
    rivals = [c for c in columns if matches[c] == matches[key] and cells[c] != cells[key]]
    if not matches[key] or (not headed and (rivals or header.cell(key) in position)):
        raise ask(
            [header, *body[:3]],
            f'which column holds the labels of the graph, such as "{next(iter(position), "")}"? '
            'Head it "id"',
        )
    return key


def _is_whole(cell: str) -> bool:
    """Return whether a cell is an integer as Python would write it, which 007 is not."""
    return bool(re.fullmatch(r"0|-?[1-9][0-9]*", cell))


def _typed(cells: list[str], with_commas: set[str]) -> list[Any]:
    """Return a column as numbers or truths if all its cells are, and else as text, as 007 is.

    `with_commas` are the table's numbers that have a decimal comma, in any column.
    """
    given = {cell for cell in cells if cell not in MISSING}
    values: dict[str, Any] = {cell: cell for cell in cells if cell not in ("", R_MISSING)}
    if all(map(_is_whole, given)):
        values = {cell: int(cell) for cell in given}
    elif all(cell.lower() in ("true", "false") for cell in given):
        values = {cell: cell.lower() == "true" for cell in given}
    elif all(as_number(cell) is not None and not re.match(r"0\d", cell) for cell in given):
        with suppress(InputError):  # numbers in doubt stay text
            check_decimal_marks(given | with_commas)
            values = {cell: as_number(cell) for cell in given}
    return [values.get(cell) for cell in cells]
