"""Tables of text: tells a matrix from an edge list, and heeds what the comments declare."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
from pyarrow import csv

from socialbandits.errors import counted, require
from socialbandits.readers.cells import (
    COMMENT_MARKS,
    SEPARATORS,
    Row,
    find_separator,
    sheets_of,
    split_line,
    split_rows,
)
from socialbandits.readers.graphs import edge_lists, matrices
from socialbandits.readers.graphs.found import Found, Reading
from socialbandits.readers.text import decode

HEAD_BYTES = 50_000  # of a longer edge list, only so much is split in Python


def from_workbook(data: bytes, reading: Reading) -> Found:
    sheets = sheets_of(data)
    name = next((name for name in sheets if name.lower() == "edges"), next(iter(sheets)))
    width = max(len(row.cells) for row in sheets[name])
    rows = [Row(row.number, row.cells + [""] * (width - len(row.cells))) for row in sheets[name]]
    found = _from_rows(rows, reading, "xlsx", None)
    if len(sheets) > 1:
        found.notices.append(f'read only the sheet "{name}"; to read another, name it "edges"')
    return found


def from_text(text: str, data: bytes, cut: int, reading: Reading) -> Found:
    """`text` is the file's first `cut` bytes, or all of it if `cut` is 0."""
    separator, tail = find_separator(text), None
    if cut and "{" not in text:
        tail = _plain_tail(
            data, cut, separator, len(split_line(text[:-1].rpartition("\n")[2], separator))
        )
    if tail is None:
        text = _without_dicts(decode(data) if cut else text)
        separator = find_separator(text)
    rows = list(split_rows(text, separator))
    require(
        len(rows) < 3 or text.endswith("\n") or len(rows[-1].cells) >= len(rows[-2].cells),
        "the last line is shorter than the others, so the file seems cut off; fetch it again",
    )
    return _from_rows(rows, reading, f"separated by {SEPARATORS[separator]}", tail)


def _without_dicts(text: str) -> str:
    """networkx ends each line with the edge's attributes as a dict; keep just the weight."""

    def weight(found: re.Match) -> str:
        given = re.search(r"'weight': (?:np\.\w+\()?([-+.\deE]+)", found[2])
        return found[1] + given[1] if given else ""

    return re.sub(r"([ \t,])(\{(?:'.*)?\})$", weight, text, flags=re.MULTILINE)


def _plain_tail(data: bytes, cut: int, separator: str, width: int) -> pa.Table | None:
    """The rest of a long file through Arrow, if it has nothing that needs judgement."""

    def holds(characters: Iterable[str]) -> bool:
        return any(data.find(character.encode(), cut) >= 0 for character in characters)

    def parsed(kind: pa.DataType) -> pa.Table | None:
        names = [str(column) for column in range(width)]
        types = {"column_types": dict.fromkeys(names, kind), "strings_can_be_null": True}
        try:
            table = csv.read_csv(
                pa.py_buffer(data)[cut:],
                csv.ReadOptions(column_names=names),
                csv.ParseOptions(delimiter=separator, quote_char=False),
                csv.ConvertOptions(null_values=[""], **types),
            )
        except pa.ArrowInvalid:
            return None
        return None if any(column.null_count for column in table.columns) else table

    odd = [*COMMENT_MARKS, '"', "\0", *({" ", "\t"} - {separator})]
    if not 2 <= width <= edge_lists.MOST_PLAIN_COLUMNS or holds(odd):
        return None
    if not holds("xX") and (table := parsed(pa.int32())) is not None:
        # They are numbers only if they would be written back as they came, which 007 would not.
        digits = sum(edge_lists.count_digits(column.to_numpy()) for column in table.columns)
        line_end = 2 if data[cut - 2 : cut] == b"\r\n" else 1
        missing = 0 if data.endswith(b"\n") else line_end
        if digits + len(table) * (width - 1 + line_end) - missing == len(data) - cut:
            return table
    return parsed(pa.string())


def _from_rows(rows: list[Row], reading: Reading, how: str, tail: pa.Table | None) -> Found:
    rows = _without_margin(rows)
    comments = set(_comment_rows(rows))
    remarks = [" ".join(row.filled) for row in rows if row.number in comments]
    data = [row for row in rows if row.number not in comments]
    require(data, "there is nothing but comments")
    if tail is None and (matrix := matrices.from_rows(data, reading)):
        matrix.format += f", {how}"
        return matrix
    above = [row for row in rows if row.number in comments and row.number < data[0].number]
    if reading.header is None and remarks and re.match(r"%\s*a?sym\b", remarks[0]):
        reading = replace(reading, header=False)  # KONECT files have none
    found = edge_lists.from_rows(data, tail, above, reading)
    found.format += f", {how}"
    if among := len(comments) - len(above):
        found.notices.append(f"skipped {counted(among, 'comment line')} among the edges")
    _heed(remarks[: len(above)], found)
    return found


def _without_margin(rows: list[Row]) -> list[Row]:
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.number, row.cells[margin:]) for row in rows] if margin else rows


def _comment_rows(rows: list[Row]) -> Iterator[int]:
    """A line such as "#tag,other" is an edge if it is shaped like one, among named nodes."""
    marked = [row for row in rows if row.cell(0).startswith(COMMENT_MARKS)]
    if not marked:
        return
    plain = [row for row in rows if not row.cell(0).startswith(COMMENT_MARKS)]
    numbered = bool(plain) and all(row.cell(0).isdigit() for row in plain[1:] or plain)
    width = Counter(len(row.filled) for row in plain or marked).most_common(1)[0][0]
    for row in marked:
        like_an_edge = re.match(r".\w", row.cell(0)) and len(row.filled) == width
        if numbered or not like_an_edge or edge_lists.end_columns(row):
            yield row.number


def _heed(remarks: list[str], found: Found) -> None:
    """SNAP and KONECT state direction and size in comments."""
    text = "\n".join(remarks)
    require(
        not re.match(r"%\s*bip\b", text),
        "this KONECT network is bipartite, and its two sides reuse the same numbers; "
        "give each node a label of its own",
    )
    if found.directed is None and re.search(r"^%\s*asym\b|^#\s*directed\b", text, re.I | re.M):
        found.directed = True
    elif found.directed is None and re.search(r"^%\s*sym\b|^#\s*undirected\b", text, re.I | re.M):
        found.directed = False
    stated = re.search(r"Nodes:\s*\d+\s+Edges:\s*(\d+)|\A%\s*a?sym.*\n%\s*(\d+) \d+ \d+", text)
    if stated and len(found.source) < (edges := int(stated[1] or stated[2])):
        require(
            2 * len(found.source) == edges,  # some files count an undirected edge twice
            f"the header promises {edges:,} edges and there are {len(found.source):,}, so the "
            "file seems cut off; fetch it again, or correct the header",
        )
