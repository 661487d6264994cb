"""Reads lists of contacts: who met whom, and when. Any graph file whose edges have times is one."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from socialbandits.core.input_files import UsedColumns
from socialbandits.core.threads import interruptibly
from socialbandits.core.timeline import Timeline, build_timeline
from socialbandits.errors import counted, located, require
from socialbandits.readers.contacts.spells import placed
from socialbandits.readers.graphs import parse, used_parts
from socialbandits.readers.graphs.direction import is_directed
from socialbandits.readers.graphs.options import ContactOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.graphs.weights import weights_of


class ContactsRead(NamedTuple):
    """The contacts in a file, with its format, span and step in words, and the parts read."""

    timeline: Timeline
    format: str
    span: str
    step: str
    used: dict[str, UsedColumns]  # of each table, by the option that names it


def read_contacts(options: ContactOptions) -> ContactsRead:
    """Return the contacts in the file that the options name. Errors start with the file's path."""
    with located(options.path):
        return interruptibly(_read, options)


def _read(options: ContactOptions) -> ContactsRead:
    """Parse the file, put its edges into windows, and return the timeline."""
    parsed = parse(options)
    require(len(parsed.source), "the file has no contacts")
    windows, count, edge, window = placed(parsed, options)
    require(count > 1, f"network.step is {windows.step_in_words}, which leaves one window")
    words = parsed.format, windows.span, windows.step_in_words
    _leave_out_non_ties(parsed, options)
    used, directed = used_parts(parsed, options), is_directed(parsed, options)
    *ends, window = _contacts(parsed, edge, window, directed)
    labels, attributes, notices = parsed.labels, parsed.attributes, parsed.notices
    del parsed, windows  # the cells of a long file take more memory than all that follows
    pa.default_memory_pool().release_unused()
    require(len(window), "no row is a contact between two agents")
    ends = ends[::-1] if options.reverse else ends
    timeline = build_timeline(labels, ends, window, count, directed, attributes)
    graph = replace(timeline.graph, notices=(*notices, *timeline.graph.notices))
    return ContactsRead(replace(timeline, graph=graph), *words, used)


def _leave_out_non_ties(parsed: ParsedGraph, options: ContactOptions) -> None:
    """Mark the rows that are no tie, as for a graph. A time of 0 or below is no sign of that."""
    times = [*parsed.time_columns, *map(parsed.find, options.parts_of("end"))]
    names = [each.name for each in times]
    parsed.possible_ties = [each for each in parsed.possible_ties if each.name not in names]
    if parsed.usual and parsed.usual.name not in names:
        parsed.notices.append(f"ignored {parsed.usual.what}, since contacts have no weights")
    parsed.usual, stated = None, parsed.directed
    weights_of(parsed, options)
    parsed.directed = stated


def _contacts(parsed: ParsedGraph, edge: Any, window: np.ndarray, directed: bool) -> list[Any]:
    """Return each contact's source, target and window. If directed, a mutual one is two."""
    source, target = (np.asarray(end, np.int32) for end in (parsed.source, parsed.target))
    kept = np.ones(len(source), bool) if parsed.kept is None else parsed.kept
    if loops := int((kept & (source == target)).sum()):
        parsed.notices.append(f"dropped {counted(loops, 'contact')} of an agent with itself")
    kept = (kept & (source != target))[edge]
    rows = [source[edge][kept], target[edge][kept], window[kept]]
    if not directed or parsed.mutual is None:
        return rows
    back = parsed.mutual[edge][kept]
    return [np.append(x, y[back]) for x, y in zip(rows, (rows[1], rows[0], rows[2]), strict=True)]
