"""Picks one network from a file that holds several: in parts, as relations, or at many times."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.core.graph import edge_codes
from socialbandits.errors import require, unknown
from socialbandits.readers.cells import heading
from socialbandits.readers.columns import Column
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import EdgeValues, ParsedGraph
from socialbandits.readers.questions import ask

TIMES = ("time", "timestamp", "date", "datetime", "day")
_TIME_HEADINGS = (*TIMES, "t", "round", "period", "step", "tick", "year", "month", "week")
_SPANS: list[tuple[str, ...]] = [
    *(("start" + end, "end" + end) for end in ("", "time", "date", "year")),
    *(("start", "stop"), ("begin", "end"), ("fromyear", "toyear"), ("fromdate", "todate")),
    *(("onset", "terminus"), ("spells",), ("interval",), ("timeinterval",), ("wave",)),
]
_RELATIONS = (
    "relation",
    "kind",
    "layer",
    "type",
    "relationship",
    "edgetype",
    "tietype",
    "interaction",
)
_OFFERED = 12
LIKE_A_TIME = re.compile(r"^[-+]?\d[\d.,e+]*$|\d[-/:.]\d+[-/:.]\d|\d:\d\d|\b(19|20)\d\d\b")
AS_CONTACTS = 'To play contacts in their order of time, set kind = "contacts" (--contacts)'


def is_time(name: str) -> bool:
    """Return whether a heading names a time, or the start or the end of a span of time."""
    return name in _TIME_HEADINGS or any(name in span for span in _SPANS)


def is_moment(name: str) -> bool:
    """Return whether a heading names one time, and not an end of a span."""
    return name in _TIME_HEADINGS or name == "wave"


def span_in(names: list[str]) -> tuple[int, int] | None:
    """Return the places of the headings that name a span's start and its end, if there are such."""
    spans = (span for span in _SPANS if len(span) == 2 and set(span) <= set(names))
    return next(((names.index(start), names.index(end)) for start, end in spans), None)


def chosen_part(names: list[str], what: str, options: GraphOptions) -> str:
    """Return the name of the sheet or the graph to read."""
    if options.part is None and len(names) > 1:
        answers = {f'it is {what} "{name}"': {"part": name} for name in names[:_OFFERED]}
        raise ask([], f"the file has {len(names)} {what}s; which is the network?", answers)
    if options.part is not None and str(options.part) not in names:
        raise unknown(what, options.part, names)
    return names[0] if options.part is None else str(options.part)


def find_layers(parsed: ParsedGraph, columns: Mapping[str, Column]) -> None:
    """Note the times and the relations among the edges' columns or attributes, by their names."""
    names = {heading(name): column for name, column in columns.items()}

    def among(wanted: Iterable[str]) -> list[EdgeValues]:
        """Return the values of those wanted columns that the file has."""
        return [parsed.find(names[name]) for name in wanted if name in names]

    def vary(wanted: Iterable[str]) -> bool:
        """Return whether any of the wanted columns differs between edges."""
        return any(pc.any(pc.not_equal(x.cells, x.cells[0])).as_py() for x in among(wanted))

    parsed.relations = next((each for each in among(_RELATIONS) if len(_distinct(each)) > 1), None)
    # Gephi writes a set of times as <[1, 2]; [5, 6]>.
    sets = [cell for each in among(["timeset"]) for cell in _distinct(each) if cell[0] == "<"]
    parsed.is_timed = len(sets) > 1 or any(names.keys() >= set(x) and vary(x) for x in _SPANS)
    parsed.time_columns = among(_TIME_HEADINGS)


def _differing(parsed: ParsedGraph, columns: list[EdgeValues], directed: bool) -> EdgeValues | None:
    """Return the first of some columns in which a pair of nodes is listed with several values.

    A single time for each pair may only say when the tie was made.
    """
    if not columns:
        return None
    pairs = edge_codes(np.asarray(parsed.source), np.asarray(parsed.target), directed)
    if not np.any(np.diff(np.sort(pairs)) == 0):
        return None
    order = np.argsort(pairs)
    is_again = np.diff(pairs[order]) == 0
    for column in columns:
        cells = column.cells.take(order)
        if (np.asarray(pc.not_equal(cells[1:], cells[:-1])) & is_again).any():
            return column
    return None


def _check_one_time(parsed: ParsedGraph, options: GraphOptions) -> None:
    """Ask whether times are to be merged, if edges come and go or a pair is listed at several."""
    directed = bool(parsed.directed if options.directed is None else options.directed)
    taken = [parsed.find(x).what for x in (options.weight, options.tie) if x and parsed.maybe_times]
    unnamed = [each for each in parsed.maybe_times if each.what not in taken]
    if parsed.is_timed or _differing(parsed, parsed.time_columns, directed):
        question = "its edges come and go"
    elif column := _differing(parsed, unnamed, directed=True):
        question = f"its edges come and go, if {column.what} is a time: a pair has several values"
    else:
        return
    answers = {"every edge that ever held is to count": {"merge_times": True}}
    raise ask([], f"{question}. {AS_CONTACTS}", answers)


def _distinct(values: EdgeValues) -> list[str]:
    """Return the different cells of a column, as text, but for the empty one."""
    return [cell for cell in values.cells.unique().cast(pa.string()).to_pylist() if cell]


def select(parsed: ParsedGraph, options: GraphOptions) -> None:
    """Keep only the edges of the chosen relation; ask if relations or times would be merged."""
    if not options.merge_times:
        _check_one_time(parsed, options)
    names = _distinct(parsed.relations) if parsed.relations else []
    if options.relation is None and len(names) > 1:
        answers = {f'only "{name}" is': {"relation": name} for name in names[:_OFFERED]}
        raise ask(
            [],
            f"the file has the relations {', '.join(names[:_OFFERED])}; which relation is a tie?",
            {"all are, and they are to be merged": {"relation": "all"}} | answers,
        )
    if options.relation not in (None, "all"):
        require(names, "the file does not have several relations, so leave out relation")
        if not parsed.relations or str(options.relation) not in names:
            raise unknown("relation", options.relation, names)
        cells = parsed.use(parsed.relations).cells.cast(pa.string())
        kept = np.asarray(pc.equal(cells, str(options.relation)))
        parsed.kept = kept if parsed.kept is None else kept & parsed.kept
