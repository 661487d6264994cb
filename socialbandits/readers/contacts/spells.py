"""Finds when each contact of a file begins and ends: in its columns, or in GEXF's spells."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.core.timeline import spread
from socialbandits.errors import InputError, require
from socialbandits.readers.contacts.times import read_times
from socialbandits.readers.contacts.windows import Windows, windows_of
from socialbandits.readers.graphs.options import ContactOptions
from socialbandits.readers.graphs.parsed_graph import EdgeValues, ParsedGraph, Spell
from socialbandits.readers.questions import ask

_BYTES_PER_CONTACT = 60
_NO_TIMES = 'no edge has a time; read it as one fixed graph, with kind = "file"'


class Placed(NamedTuple):
    """A file's edges in their windows. One that lasts has a row for each."""

    windows: Windows
    length: int  # in windows
    edge: Any  # [row]; a slice if each edge has one row
    window: np.ndarray


def placed(parsed: ParsedGraph, options: ContactOptions) -> Placed:
    """Return the windows in which a file's edges lie."""
    if options.time is None and parsed.spells:
        return _by_spells(parsed, parsed.spells, options)
    begins = _joined([parsed.use(each) for each in _time_columns(parsed, options)])
    if options.end is None:
        times = read_times(begins.cells, begins.place, options.day_first)
        windows = _windows(times, parsed, options)
        window = windows.of(times.values).astype(np.int32)
        return Placed(windows, int(window.max()) + 1, slice(None), window)
    ends = _joined([parsed.use(parsed.find(each)) for each in options.parts_of("end")])
    rows = len(begins.cells)
    cells = pa.chunked_array([x for each in (begins, ends) for x in _texts(each.cells).chunks])
    times = read_times(
        cells, lambda n: (begins, ends)[n // rows].place(n % rows), options.day_first
    )
    start, end = times.values.reshape(2, -1)
    if (end < start).any():
        raise InputError(f"{ends.place(int((end < start).argmax()))}: it ends before it begins")
    windows = _windows(times, parsed, options)
    window, edge = _lasting(windows.of(start), windows.of(end, end > start))
    return Placed(windows, int(window.max()) + 1, edge, window)


def _time_columns(parsed: ParsedGraph, options: ContactOptions) -> list[EdgeValues]:
    """Return the columns that together give each edge's time. A table's are chosen already."""
    require(parsed.format != "Pajek", "Pajek’s times are not read; save a table or dynamic GEXF")
    if not parsed.used and options.time is not None:
        parsed.time_columns = [parsed.find(each) for each in options.parts_of("time")]
    elif not parsed.used and len(parsed.time_columns) != 1:
        answers = {f"it is {each.what}": {"time": each.name} for each in parsed.time_columns}
        raise ask([], "no one attribute of the edges is clearly their time; set time", answers)
    return parsed.time_columns


def _joined(parts: list[EdgeValues]) -> EdgeValues:
    """Return one column, or a date and a time of day as one."""
    if len(parts) == 1:
        return parts[0]
    cells = pc.binary_join_element_wise(*(_texts(each.cells) for each in parts), " ")
    return parts[0]._replace(cells=cells)


def _texts(cells: Any) -> pa.ChunkedArray:
    """Return a column as text."""
    return pa.chunked_array(getattr(cells, "chunks", [cells])).cast(pa.string())


def _windows(times: Any, parsed: ParsedGraph, options: ContactOptions) -> Windows:
    """Return the windows of some times, and note what was assumed."""
    parsed.notices += times.notices
    return windows_of(times, options.step, parsed.notices)


def _lasting(first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every window from each first to its last, and the place of the span that it is of."""
    first, last = first.astype(np.int64), last.astype(np.int64)
    count = int((last - first + 1).sum())
    check_limit("contacts", count)
    check_memory(_BYTES_PER_CONTACT * count, "a row for each contact and window", "lengthen step")
    return spread(first, last + 1)


def _by_spells(parsed: ParsedGraph, spells: list[Spell], options: ContactOptions) -> Placed:
    """Return the windows in which each edge of a GEXF file holds, and both its nodes do."""
    require(options.end is None, "end needs time too; leave both out to go by the file’s spells")
    texts = np.array([(each.start, each.end) for each in spells], object)
    is_given = texts != ""
    owner, is_node = np.array([(each.owner, each.is_node) for each in spells]).T

    def place(index: int) -> str:
        each = spells[np.nonzero(is_given)[0][index]]
        return f'node "{parsed.labels[each.owner]}"' if each.is_node else parsed.edge(each.owner)

    require(is_given.any(), _NO_TIMES)
    times = read_times(pa.array(texts[is_given], pa.string()), place, options.day_first)
    windows = _windows(times, parsed, options)
    start, end = (bounds := np.tile([windows.earliest, windows.latest], (len(spells), 1))).T
    bounds[is_given] = times.values
    if (end < start).any():
        raise InputError(f"{place(is_given[: (end < start).argmax()].sum())} ends before it begins")
    is_open = np.array([each.ends_open for each in spells]) & (end > start)
    count = int(windows.of(end, is_open)[is_given.any(axis=1)].max()) + 1
    # The r-th time gets the number 2r, and the stretch after it 2r + 1, so no spell holds its stop.
    moments, rank = np.unique(bounds, return_inverse=True)
    first, stop = 2 * rank.reshape(-1, 2).T
    all_spells = np.array([owner, first, stop + ~is_open])
    edge, first, stop = all_spells[:, is_node == 0]
    always = np.setdiff1d(np.arange(len(parsed.labels)), owner[is_node == 1])
    whole = np.array([always, 0 * always, 0 * always + 2 * len(moments)])
    of_nodes = np.hstack([all_spells[:, is_node == 1], whole])
    for ends in map(np.asarray, (parsed.source, parsed.target)):
        spell, first, stop = _within(ends[edge], first, stop, of_nodes)
        edge = edge[spell]
    last = windows.of(moments[stop // 2], stop % 2 == 0).clip(max=count - 1)
    window, spell = _lasting(windows.of(moments[first // 2]), last)
    return Placed(windows, count, edge[spell], window)


def _within(node: Any, first: Any, stop: Any, of_nodes: np.ndarray) -> tuple[Any, Any, Any]:
    """Return the parts of some spells in which their node holds: which spell, its first and stop.

    `of_nodes` has three rows: the node, first and stop of each of the nodes' own spells.
    """
    length = max(of_nodes[2].max(), stop.max(initial=0))
    lows, highs = of_nodes[0] * length + of_nodes[1:]  # the nodes, end to end on one line
    order = lows.argsort()
    highs = np.maximum.accumulate(highs[order])
    lows = np.maximum(lows[order], np.append(0, highs[:-1]))  # so that none overlap
    low, high = node * length + first, node * length + stop
    other, spell = spread(highs.searchsorted(low, "right"), lows.searchsorted(high))
    low, high = np.maximum(low[spell], lows[other]), np.minimum(high[spell], highs[other])
    is_left, offset = low < high, node[spell] * length
    return spell[is_left], (low - offset)[is_left], (high - offset)[is_left]
