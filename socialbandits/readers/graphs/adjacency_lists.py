"""Reads adjacency lists and nomination tables: a row for each node, with those that it watches."""

import re
from string import digits

import pyarrow as pa

from socialbandits.errors import counted, require
from socialbandits.readers.cells import MISSING, Row, as_number, heading
from socialbandits.readers.columns import TITLE_ROWS, column_of
from socialbandits.readers.graphs import headers
from socialbandits.readers.graphs.labels import drop_nobody, merge_spellings, number_labels
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.questions import ask

_KEYS = ("id", "ego", "node", "name")  # headings of the row's own node, the likeliest first
_CODE = re.compile(r"0|-\d+|99+")  # as surveys write nobody


def from_rows(rows: list[Row], options: GraphOptions) -> ParsedGraph:
    """Return the graph of rows that each name a node and then its neighbours."""
    if all(row.cell(0).endswith(":") for row in rows[1:] or rows):  # as in "ada: bo cy"
        rows = [Row(row.number, [row.cell(0).removesuffix(":"), *row.cells[1:]]) for row in rows]
    header = _header(rows, options)
    body = rows[rows.index(header) + 1 :] if header else rows
    require(body, "there are no nodes below the header")
    width = max(len(row.cells) for row in body)
    keys = [header.headings.index(key) for key in _KEYS if key in header.headings] if header else []
    own = keys[0] if keys else headers.margin_of([header] if header else body)
    if options.source:
        own = column_of(headers.resolve_column(options.source, rows, options), header, width)
    columns = _nominations(header, body, own, options)
    if header:
        _check_columns(header, body, own, columns, options)
    for row in body:
        require(row.cell(own), f"{row.at(own)}: the node is missing; fill the gap")
    owners = [row.cell(own) for row in body]
    known = set(owners)
    arcs = [
        (owner, cell)
        for owner, row in zip(owners, body, strict=True)
        for column, cell in enumerate(row.cells)
        if column in columns and (cell in known or cell not in MISSING)
    ]
    sources, targets = [*(arc[0] for arc in arcs), *owners], [arc[1] for arc in arcs]
    labels, source, target = number_labels(
        *(pa.chunked_array([x], pa.string()) for x in (sources, targets))
    )
    parsed = ParsedGraph(
        "lists", labels, source[: len(arcs)], target, True, used={"": {own, *columns}}
    )
    strangers = {cell for _, cell in arcs} - known
    drop_nobody(parsed, set(filter(_CODE.fullmatch, strangers if header else ())), options)
    merge_spellings(parsed, options)
    if rowless := sorted(strangers.intersection(map(str, parsed.labels))):
        parsed.notices.append(
            f"found no row for {counted(len(rowless), 'neighbour')}, such as "
            f'"{rowless[0]}"; each is an agent all the same'
        )
    if alone := sorted(known - {label for arc in arcs for label in arc}):
        parsed.notices.append(
            f'found {counted(len(alone), "agent")} with no tie, such as "{alone[0]}"'
        )
    if options.directed is None:
        parsed.notices.append("read as directed; set directed to false if ties go both ways")
    return parsed


def _check_columns(
    header: Row, body: list[Row], own: int, columns: set[int], options: GraphOptions
) -> None:
    """Ask if the neighbours are named as in another column, or a column of them holds none."""
    cells = [{row.cell(c) for row in body} - MISSING for c in range(len(header.cells))]
    named = {row.cell(column) for row in body for column in columns}
    keys = [own, *(c for c in range(len(cells)) if c not in columns)]
    best = max(keys, key=lambda column: len(cells[column] & named) if column < len(cells) else 0)
    others = sorted(c for c in columns if c < len(cells) and cells[c])
    tied = [column for column in others if cells[column] & cells[own]]
    if not options.source and best != own and len(cells[best]) == len(body):
        option, choices = "source", (own, best)
    elif not options.target and tied and tied[0] != others[0]:
        option, choices = "target", (others[0], tied[0])
    else:
        return
    what = "names each row's node" if option == "source" else "is the first of neighbours"
    answers = {f"it is column {c + 1}": {option: header.cell(c) or c + 1} for c in choices}
    raise ask([header, *body], f"which column {what}?", answers)


def _header(rows: list[Row], options: GraphOptions) -> Row | None:
    """Return the row that heads the lists, or None; or ask if the first row could be either."""
    if options.header is False:
        return None
    asked = [end for end in (options.source, options.target) if isinstance(end, str)]
    width = max(len(row.filled) for row in rows)
    for index, row in enumerate(rows[:TITLE_ROWS]):
        below = rows[index + 1 :]
        if _recurs(row, below) or any(as_number(cell) is not None for cell in row.filled):
            break
        cells = (cell for other in below for cell in other.filled if cell not in MISSING)
        if len(row.filled) >= max(2, width - 1) and (
            not row.cell(0)
            or set(row.headings) & set(_KEYS)
            or any(heading(name) in row.headings for name in asked)
            or headers.familiar_ends(row)
            or any(map(headers.NOMINATION.fullmatch, row.headings))
            or (below and all(as_number(cell) is not None for cell in cells))
        ):
            return row
    first, *below = rows
    is_new = below and not _recurs(first, below) and not headers.is_like_labels(first.filled, below)
    are_words = all(as_number(cell) is None for cell in first.filled)
    if options.header is None and is_new and are_words and " " in " ".join(first.filled):
        raise headers.ask_if_header(rows, "a node with its neighbours")
    return first if options.header else None


def _recurs(row: Row, others: list[Row]) -> bool:
    """Return whether any of a row's cells comes again in the other rows, as a label would."""
    labels = set(row.filled)
    return any(labels.intersection(other.cells) for other in others)


def _nominations(header: Row | None, body: list[Row], own: int, options: GraphOptions) -> set[int]:
    """Return the columns of neighbours: a series such as friend1 and friend2, or else all."""
    width = max(len(row.cells) for row in [header or body[0], *body])
    stems = [name.rstrip(digits) for name in header.headings] if header else []
    series: dict[str, set[int]] = {}
    for column, stem in enumerate(stems):
        if column != own and stems.count(stem) > 1 and stem:
            series.setdefault(stem, set()).add(column)
    if options.target:
        if heading(str(options.target)) in series:
            return series[heading(str(options.target))]
        first = column_of(headers.resolve_column(options.target, body, options), header, width)
        return next(
            (each for each in series.values() if first in each), {*range(first, width)} - {own}
        )
    if header and len(series) > 1:
        answers = {f"they are the {stem} columns": {"target": stem} for stem in series}
        question = f"which columns list the neighbours: {' or '.join(series)}?"
        raise ask([header, *body], question, answers)
    return next(iter(series.values()), set(range(own + 1, width)))
