"""Copies a table's file with only the columns that were used. Others are emptied, so none moves."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from bs4.dammit import EncodingDetector

from socialbandits.core.input_files import UsedColumns
from socialbandits.readers.cells import MISSING, Row, as_number, heading, is_value
from socialbandits.readers.file_content import GZIP, HEAD_BYTES, FileContent
from socialbandits.readers.graphs.headers import NOT_ENDS
from socialbandits.readers.tables import (
    COMMENT,
    COMMENT_MARKS,
    SPACES,
    CellTable,
    separator_of,
    sheets_in,
)

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_DICT = r"\{(?:'[^\n]*)?\}(?=\n|\Z)"  # networkx ends a line with the edge's attributes
_MARK = re.compile(f"{COMMENT.pattern}|%")
_SIZE = re.compile(r"(\d+)\s+\1\s+\d+\s*")  # Matrix Market's first row
_BLOCK = 2**21  # characters
_NO_PROPERTIES = (
    b'<coreProperties xmlns="http://schemas.openxmlformats.org/package/2006/metadata/'
    b'core-properties"/>'
)


_Line = tuple[str, list[str]]  # a row as it is written, and its cells with their quotes
_UsedSheet = tuple[list[Row], frozenset[int]]  # with the columns that are used


class Trim(NamedTuple):
    """What to keep of a file."""

    used: UsedColumns | None  # None if it is no table, and only what is packed beside it goes
    is_graph: bool = False  # the comments above a graph may state its direction and size
    # A reader may go by other columns, as to tell a header from a row. With this, their numbers
    # become 1 and their words x, but for usual headings such as time.
    keeps_shape: bool = False
    is_below: bool = False  # the text is not the top of its file


def trimmed(data: bytes, trim: Trim) -> bytes:
    """Return the file without all that was not used; the same bytes if that is nothing."""
    content = FileContent(data, trim.used.encoding if trim.used else None)
    if trim.used is None:
        kept = content.data
    elif sheets := sheets_in(content):
        kept = _workbook(_used_sheets(sheets, trim.used), trim.keeps_shape)
    else:
        kept = _text_file(content, trim.used, trim)
    if data.startswith(GZIP):
        is_same = kept == content.data and not content.member
        return data if is_same else gzip.compress(kept, 6, mtime=0)
    return _zip_of_one(data, content, kept) if content.member else kept


def _stand_in(cell: str, keeps_shape: bool) -> str:
    """Return what replaces an unused cell: nothing, or with `keeps_shape` a dummy of its kind."""
    if not keeps_shape:
        return ""
    cell = cell.strip(' "')
    if cell.startswith("{'"):
        return "{'weight': 1}" if "'weight'" in cell else "{}"
    if cell in MISSING or heading(cell) in NOT_ENDS[1:]:
        return cell
    return "1" if is_value(cell) else "x"


def _text_file(content: FileContent, used: UsedColumns, trim: Trim) -> bytes:
    """Return a text file without its unused cells, in the encoding that it came in."""
    text, encoding = content.decoded
    separator = used.separator or separator_of(text, None)
    untitled = text if trim.keeps_shape else _untitled(text, used)
    if (kept := "\n".join(_blocks(untitled, separator, used, trim))) == text:
        return content.data
    body, marked = EncodingDetector.strip_byte_order_mark(content.data)
    return content.data[: -len(body)] + kept.encode(marked or encoding)


def _untitled(text: str, used: UsedColumns) -> str:
    """Return the text with the title lines above its header emptied."""
    lines = text.split("\n", max(used.titles, default=0))
    return "\n".join("" if number in used.titles else x for number, x in enumerate(lines, 1))


def _blocks(text: str, separator: str, used: UsedColumns, trim: Trim) -> Iterator[str]:
    """Yield the lines that are kept, many at a time. Arrow takes a long file's regular rows."""
    start = text.find("\n", HEAD_BYTES) + 1
    if start and text.count('"', 0, start) % 2 == 0:
        yield "\n".join(_lines(text[: start - 1], separator, used, trim))
        trim = trim._replace(is_below=True)
        while (stop := text.find("\n", start + _BLOCK)) > 0:
            if (block := _regular_rows(text[start:stop], separator, used, trim)) is None:
                break
            yield block
            start = stop + 1
        text = text[start:]
    lines = _lines(text, separator, used, trim)
    while some := list(islice(lines, 10_000)):
        yield "\n".join(some)


def _lines(text: str, separator: str, used: UsedColumns, trim: Trim) -> Iterator[str]:
    """Yield each row's line without its unused cells, and each comment as its bare mark."""
    rows, columns = _rows(text, separator), used.columns[""]
    if trim.is_graph and not trim.is_below:
        above, first = _preamble(rows, separator)
        yield from above
        rows = chain(first, rows)
    unused: dict[int, list[int]] = {}  # by the width of a row
    for line, cells in rows:
        if (width := len(cells)) not in unused:
            shift = 1 if width == used.short_header else 0
            unused[width] = [column for column in range(width) if column + shift not in columns]
        mark = _MARK.match(line.lstrip(' \t"')) if "#" in line or "%" in line else None
        # In a graph, #ada may be a label. Elsewhere, % starts no comment.
        is_comment = mark and (not line[1:2].isalnum() if trim.is_graph else mark[0] == "#")
        if mark and is_comment and not trim.keeps_shape:
            yield mark[0]
        elif not unused[width] and "{" not in line:
            yield line
        else:
            yield _emptied(cells, unused[width], separator, mark[0] if mark else "", trim)


def _emptied(cells: list[str], unused: list[int], separator: str, mark: str, trim: Trim) -> str:
    """Return a row's line without its unused cells."""
    if cells[-1].startswith("{'"):
        weight = re.search(r"'weight': [^,}]+", cells[-1])
        cells[-1] = f"{{{weight[0] if weight else ''}}}"
    for column in unused:
        cells[column] = _replacement(cells[column], column, separator, trim, mark)
    return separator.join(cells)


def _replacement(cell: str, column: int, separator: str, trim: Trim, mark: str = "") -> str:
    """Return an unused cell of a text as it is kept. The first keeps its row's comment `mark`."""
    kept = _stand_in(cell, trim.keeps_shape)
    if column == 0:  # R's files are known by their first character
        kept = f'"{mark}{kept}"' if cell.startswith('"') else mark + kept.lstrip("#%")
    return '""' if separator == SPACES and not kept else kept


def _regular_rows(text: str, separator: str, used: UsedColumns, trim: Trim) -> str | None:
    """Return many rows without their unused cells; None unless all are alike and plain."""
    if any(mark in text for mark in "#%{") or (separator == SPACES and "\t" in text):
        return None
    rows = pc.split_pattern(pa.array(text.split("\n"), pa.string()), separator)
    cells, widths = rows.flatten(), pc.list_value_length(rows).unique().to_pylist()
    is_odd = (
        '"' in text and not pc.all(pc.match_substring_regex(cells, '^("[^"]*"|[^"]*)$')).as_py()
    )
    is_odd = is_odd or (separator == SPACES and pc.any(pc.equal(cells, "")).as_py())
    if is_odd or len(widths) > 1 or widths[0] in (1, used.short_header):
        return None
    columns = [pc.list_element(rows, column) for column in range(widths[0])]
    for column in set(range(widths[0])) - used.columns[""]:
        # Only the first character of a cell matters, unless its shape is kept.
        own = (
            columns[column] if trim.keeps_shape else pc.utf8_slice_codeunits(columns[column], 0, 1)
        )
        kept = [_replacement(x, column, separator, trim) for x in own.unique().to_pylist()]
        columns[column] = pa.array(kept, pa.string()).take(pc.index_in(own, own.unique()))
    if set(range(widths[0])) <= used.columns[""]:
        return text
    return "\n".join(pc.binary_join_element_wise(*columns, separator).to_pylist())


def _rows(text: str, separator: str) -> Iterator[_Line]:
    """Yield each row as it is written, and its cells with their quotes left on."""
    mark = r"\s" if separator == SPACES else re.escape(separator)
    gap = r"[^\S\n]++" if separator == SPACES else mark
    cell = rf'(?: *{_QUOTED}(?=[{mark}\n]|\Z)|{_DICT}|(?: *"[^"\n]*")?[^{mark}\n]*+)'
    whole, each = re.compile(rf"{cell}(?:{gap}{cell})*+"), re.compile(rf"{gap}({cell})")
    start = 0
    while start <= len(text):
        end = text.find("\n", start)
        line = text[start:] if end < 0 else text[start:end]
        if '"' not in line and "{" not in line:
            yield line, line.split(None if separator == SPACES else separator)
        else:
            line = next(whole.finditer(text, start))[0]
            yield line, each.findall(separator + line)
        start += len(line) + 1


def _preamble(rows: Iterator[_Line], separator: str) -> tuple[list[str], list[_Line]]:
    """Return the lines that a graph format has above its table, and the rows read beyond them."""
    top: list[_Line] = []
    for line, cells in rows:
        top.append((line, cells))
        if line.strip() and not line.lstrip().startswith(COMMENT_MARKS):
            break
    if _SIZE.fullmatch(top[-1][0]):
        return [line for line, _ in top], []
    # A comment that is shaped like the rows is a header, or else a row.
    width = len(top[-1][1])
    shaped = (n for n, (_, cells) in enumerate(top) if len(cells) == width and separator != SPACES)
    first = next(shaped, len(top) - 1)
    return [line for line, _ in top[:first]], top[first:]


def _used_sheets(sheets: dict[str, CellTable], used: UsedColumns) -> dict[str, _UsedSheet]:
    """Return the rows and the used columns of each sheet that was read."""
    columns = used.columns
    kept = {name: (sheet.rows, columns[name]) for name, sheet in sheets.items() if name in columns}
    if len(kept) == 1:
        [(name, (rows, own))] = kept.items()
        kept[name] = [row for row in rows if row.number not in used.titles], own
    if kept.keys() == {"Edges", "Vertices", "Misc"}:  # NodeXL's other settings are about its user
        rows = [row for row in sheets["Misc"].rows if "Graph Directedness" in row.cells]
        kept["Misc"] = rows, columns["Misc"]
    return kept


def _workbook(sheets: dict[str, _UsedSheet], keeps_shape: bool) -> bytes:
    """Return a new workbook with the used cells' values, and nothing else."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell_of(text: str) -> object:
        """Return text as a workbook's cell that reads back the same."""
        if (number := as_number(text)) is not None and f"{number:.15g}" == text:
            return number
        if text.startswith(("=", "#")):  # it would become a formula or an error
            cell = WriteOnlyCell(sheet, text)
            cell.data_type = "s"
            return cell
        return text or None

    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, (rows, used) in sheets.items():
        sheet, last = book.create_sheet(name), 0
        for number, cells in rows:
            for _ in range(last + 1, number):
                sheet.append([])
            kept = (x if n in used else _stand_in(x, keeps_shape) for n, x in enumerate(cells))
            sheet.append(list(map(cell_of, kept)))
            last = number
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return _zipped(members | {"docProps/core.xml": _NO_PROPERTIES})


def _zip_of_one(data: bytes, content: FileContent, kept: bytes) -> bytes:
    """Return a zip with only the member that was read, outside any folder."""
    name = PurePosixPath(content.member).name
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        has_comment = archive.comment or archive.infolist()[0].comment
        is_alone = archive.namelist() == [name] and not has_comment
    return data if is_alone and kept == content.data else _zipped({name: kept})


def _zipped(members: dict[str, bytes]) -> bytes:
    """Return a zip with no dates, so that the same content gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
