"""Reads a graph in a table: tells edge lists, matrices and adjacency lists apart."""

import re
from dataclasses import replace
from statistics import mode

import numpy as np

from socialbandits.errors import counted, require
from socialbandits.readers.cells import Row, heading, is_value
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.graphs import adjacency_lists, edge_lists, headers, matrices
from socialbandits.readers.graphs.end_columns import AS_LISTS
from socialbandits.readers.graphs.layers import is_time
from socialbandits.readers.graphs.options import ContactOptions, GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph, check_node_count
from socialbandits.readers.questions import ask, setting
from socialbandits.readers.tables import (
    COMMENT_MARKS,
    ERROR,
    CellTable,
    parse,
    parse_long_table,
    separator_of,
)

_KONECT = re.compile(r"%\s*a?sym\b(?P<kind>.*)(\n%\s*(?P<edges>\d+) (?P<nodes>\d+) \d+)?")


def from_text(content: FileContent, options: GraphOptions) -> ParsedGraph:
    """Return the graph in a text table of any layout, or ask if the file seems cut off."""
    if options.layout in (None, "edges") and (
        table := parse_long_table(content, options.separator)
    ):
        return from_table(table, options)
    is_lists = options.layout == "lists"
    text = _without_dicts(content.text, keep_weights=not is_lists)
    separator = separator_of(text, options.separator, ragged=is_lists)
    table = parse(text, separator, content.notices)
    *above, last = table.rows or [Row(0, [])]
    widths = {len(row.cells) for row in above[1:][-5:] if row.cell(0)[:1] not in COMMENT_MARKS}
    is_short = len(widths) == 1 and len(last.cells) < min(widths) and not text.endswith("\n")
    if is_short and not options.layout and not last.cell(0).startswith(COMMENT_MARKS):
        question = f"the file ends in the middle of {last.shown}, so it seems cut off"
        others = {} if isinstance(options, ContactOptions) else AS_LISTS
        raise ask([], question, {"that row is whole": {"layout": "edges"}} | others)
    dicts = _times_in_dicts(content.text)
    require(
        not (dicts and isinstance(options, ContactOptions)),
        "times in networkx’s dicts are not read; save nx.to_pandas_edgelist(graph) as a table",
    )
    parsed = from_table(table, options)
    parsed.is_timed |= len(dicts) > len({pair for pair, _ in dicts})
    return parsed


def _times_in_dicts(text: str) -> set[tuple[str, tuple]]:
    """Return each pair with the times in the dict that networkx ends its line with, if any."""
    lines = re.findall(r"^(.*?)[ \t,]\{('.*)\}$", text, re.MULTILINE) if "{" in text else []
    items = ((pair, re.findall(r"'(\w+)': ([^,]*)", given)) for pair, given in lines)
    found = {(pair, tuple(x for x in each if is_time(heading(x[0])))) for pair, each in items}
    return {each for each in found if each[1]}


def _without_dicts(text: str, keep_weights: bool) -> str:
    """Return the text with the dict that networkx ends each line with cut down to its weight."""

    def weight(ending: re.Match) -> str:
        """Return what replaces one line's dict: its weight, NA, or nothing."""
        given = re.search(r"'weight': (?:np\.\w+\()?([-+.\deE]+)", ending[2])
        return ending[1] + (given[1] if given else "NA") if has_weights else ""

    if "{" not in text:
        return text
    has_weights = keep_weights and "'weight': " in text
    return re.sub(r"([ \t,])(\{(?:'.*)?\})$", weight, text, flags=re.MULTILINE)


def from_table(table: CellTable, options: GraphOptions) -> ParsedGraph:
    """Return the graph in a table, read as lists, a matrix or an edge list, less its comments."""
    comments = _comments(table.rows)
    if isinstance(options, ContactOptions):  # there, #DIV/0! is a time that cannot be read
        comments = [row for row in comments if not ERROR.match(row.cell(0))]
    skipped = {row.number for row in comments}
    table = replace(table, rows=[row for row in table.rows if row.number not in skipped])
    require(table.rows, "there is nothing but comments")
    above = [row for row in comments if row.number < table.rows[0].number]
    remarks = "\n".join(" ".join(row.filled) for row in above)
    may_be_matrix = table.bulk is None and (options.layout or not _KONECT.match(remarks))
    may_be_matrix = may_be_matrix and not isinstance(options, ContactOptions)
    if options.layout == "lists":
        parsed = adjacency_lists.from_rows(table.rows, options)
    elif may_be_matrix and (matrix := matrices.from_rows(table.rows, options)):
        parsed = matrix
        parsed.used = {"": set(range(max(len(row.cells) for row in table.rows)))}
    else:
        if options.layout is None:
            _check_not_lgl(comments, table.rows)
            _check_not_struck_out(table.rows)
        parsed = _edge_list(table, above, remarks, options)
    if among := len(comments) - len(above):
        parsed.notices.append(f"skipped {counted(among, 'comment line')} among the edges")
    parsed.format += f", {table.form}"
    parsed.separator = table.separator
    return parsed


def _comments(rows: list[Row]) -> list[Row]:
    """Return the rows that are comments. Among named nodes, "#tag,other" is an edge and not one."""
    marked = [row for row in rows if row.filled[0].startswith(COMMENT_MARKS)]
    if not marked:
        return []
    plain = [row for row in rows if not row.filled[0].startswith(COMMENT_MARKS)]
    is_numbered = bool(plain) and all(row.filled[0].isdigit() for row in plain[1:] or plain)
    width = mode(len(row.filled) for row in plain or marked)
    like_an_edge = [re.match(r".\w", row.filled[0]) and len(row.filled) == width for row in marked]
    return [
        row
        for row, is_alike in zip(marked, like_an_edge, strict=True)
        if row.cell(0) and (is_numbered or not is_alike or headers.familiar_ends(row))
    ]


def _check_not_struck_out(rows: list[Row]) -> None:
    """Ask whether a line such as "#ada,bo" is a comment or an edge, if ada is a node."""
    marked = [row for row in rows if row.cell(0).startswith(COMMENT_MARKS)]
    labels = {cell for row in rows for cell in row.cells} if marked else set()
    for row in marked:
        if row.cell(0)[1:] and row.cell(0)[1:] in labels:
            question = f"{row.shown} may be a comment; if so, put a space after its first character"
            raise ask([], question, {"it is an edge": {"layout": "edges"}})


def _check_not_lgl(comments: list[Row], rows: list[Row]) -> None:
    """Raise `InputError` if the file is LGL, where a line "# name" opens a list of neighbours."""
    opens_lists = all(re.fullmatch(r"# \S+", " ".join(row.filled)) for row in comments)
    if comments and opens_lists and comments[0].number < rows[0].number < comments[-1].number:
        are_weights = all(len(row.cells) < 3 and is_value(row.cell(1)) for row in rows)
        require(
            not are_weights
            or all(len(row.cells) == 2 and "".join(row.cells).isdecimal() for row in rows),
            "this is LGL, which is not read; save the graph as an edge list (NCOL) or GraphML. "
            f"If it is an edge list, {setting(layout='edges')}",
        )


def _edge_list(
    table: CellTable, above: list[Row], remarks: str, options: GraphOptions
) -> ParsedGraph:
    """Return the graph of an edge list, heeding the direction and size that it declares.

    SNAP and KONECT declare them in comments, and Matrix Market in its first row.
    """
    require(
        not re.match(r"%\s*bip\b", remarks),
        "this KONECT network is bipartite, and its two sides reuse the same numbers; "
        "give each node a label of its own",
    )
    has_header, edges, count, first = options.header, 0, 0, table.rows[0]
    size = re.fullmatch(r"([1-9][0-9]*) \1 ([0-9]+)", " ".join(first.filled))
    if konect := _KONECT.match(remarks):
        has_header = bool(has_header)
        edges, count = int(konect["edges"] or 0), int(konect["nodes"] or 0)
        require(
            not re.search("dynamic|unweighted", konect["kind"])
            or len(first.cells) < 3
            or "-1" not in table.column(2).cast("string").to_pylist(),
            "this KONECT network is dynamic, and -1 removes an edge; save the edges of one moment",
        )
    elif snap := re.search(r"Nodes:\s*\d+\s+Edges:\s*(\d+)", remarks):
        edges = int(snap[1])
    elif size and int(size[2]) == len(table.column(0)) - 1 > 0 and not options.layout:
        table, count = table.below(first), int(size[1])
    elif _may_be_size_line(table, options):
        is_short = len(first.filled) < len(table.rows[1].filled)
        if has_header is None:
            answers = {"it is a title" if is_short else "it is an edge": {"header": False}}
            answers["it counts the nodes, and perhaps the edges"] = {"header": True}
            raise ask(table.rows, f"is {first.shown} a size line?", answers)
        if has_header or is_short:
            table, count = table.below(first), int(first.filled[0]) if has_header else 0
        has_header = False
    parsed = edge_lists.from_table(table, above[-1] if above else None, has_header, options)
    stated = re.search(r"^%\s*(a?sym)\b|^#\s*((?:un)?directed)\b", remarks, re.I | re.M)
    if stated and parsed.directed is None:
        parsed.directed = (stated[1] or stated[2]).lower() in ("asym", "directed")
    require(
        len(parsed.source) >= edges or 2 * len(parsed.source) == edges,  # some count both ways
        f"the header promises {edges:,} edges and there are {len(parsed.source):,}, so the "
        "file seems cut off; fetch it again, or correct the header",
    )
    _add_unlisted(parsed, count)
    return parsed


def _may_be_size_line(table: CellTable, options: GraphOptions) -> bool:
    """Return whether the first row could count the nodes below it, or the nodes and the edges."""
    first, *below = table.rows
    if len(below) < 2 or not all(map(str.isdecimal, first.filled)) or options.source:
        return False
    count, *edges = map(int, first.filled)
    if not all(first.cells) and len(first.filled) >= len(below[0].filled):
        return False  # an edge, beside empty columns
    if edges not in ([], [len(table.column(0)) - 1]) or len(below[0].filled) < 2:
        return False
    labels = {cell for row in below for cell in row.filled[:2]}
    return len(labels) <= count and all(int(x) <= count for x in labels if x.isdecimal())


def _add_unlisted(parsed: ParsedGraph, count: int) -> None:
    """Add the nodes with no edge, where the file says that it has `count`, numbered from 0 or 1."""
    labels = parsed.labels
    if isinstance(labels, np.ndarray) and labels.max() < count + (start := min(labels.min(), 1)):
        check_node_count(count, bytes_each=40)
        parsed.labels = np.concatenate([labels, np.setdiff1d(start + np.arange(count), labels)])
