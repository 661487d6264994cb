"""Reads Pajek's .net files."""

# networkx misreads their list sections and any second section.

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from socialbandits.errors import InputError, require
from socialbandits.readers.cells import Row, as_number
from socialbandits.readers.graphs.layers import chosen_part
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import (
    EdgeValues,
    ParsedGraph,
    check_node_count,
    prefer_names,
)
from socialbandits.readers.questions import ask
from socialbandits.readers.tables import SPACES, split

_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_TIMES = re.compile(r"\[[\d*,-]+\]?")  # such as [1-5,9-*]
_TWO_MODES = "this network is two-mode, such as people by clubs; project it onto one mode"

Section = tuple[Row, list[Row]]


def from_pajek(text: str, options: GraphOptions) -> ParsedGraph:
    """Return the graph in the text of a Pajek network or project file."""
    networks = {str(number): each for number, each in enumerate(_networks(text), 1)}
    require(networks, "there are no vertices: it is cut off")
    (start, vertices), *sections = networks[chosen_part(list(networks), "graph", options)]
    require(start.cell(1).isdigit(), f"line {start.number}: *Vertices needs a count")
    count = int(start.cell(1))
    check_node_count(count, bytes_each=300)
    names = {_vertex(row, 0, count): row.cell(1) for row in vertices}
    require(
        sections or len(names) in (0, count),
        "there are too few vertices and no edges: it is cut off",
    )
    if start.cell(2).isdigit() and 0 < int(start.cell(2)) < count:
        require(all(each.headings[0] != "matrix" for each, _ in sections), _TWO_MODES)
        if options.layout != "edges":
            raise ask([], _TWO_MODES, {"both kinds of node are agents": {"layout": "edges"}})
    ties, relations = _all_ties(sections, count)
    notices: list[str] = []
    ids = [str(number + 1) for number in range(count)]
    labels = prefer_names(ids, [names.get(number) for number in range(count)], notices)
    source, target, weight, both_ways = np.array(ties, float).reshape(-1, 4).T
    parsed = ParsedGraph(
        "Pajek", labels, source.astype(int), target.astype(int), False, notices=notices
    )
    parsed.set_direction(both_ways == 1)
    parsed.set_sole_values("the value of each line", weight)
    parsed.relations = EdgeValues("relation", "", pa.array(relations, pa.string()), parsed.edge)
    lines = [row for _, rows in sections for row in rows]
    parsed.is_timed = any(len(set(map(_times, rows))) > 1 for rows in (vertices, lines))
    return parsed


def _networks(text: str) -> list[list[Section]]:
    """Return each network's vertices and sections of ties. A project file holds other data too."""
    networks: list[list[Section]] = []
    rows: list[Row] = []
    is_other = False
    for row in split(text, SPACES):
        section = row.cells[0].lower()
        if not section.startswith("*"):
            if not section.startswith("%"):
                rows.append(row)
            continue
        rows = []
        if section == "*network" or section in _OTHER_DATA:
            is_other = section != "*network"
        elif section == "*vertices" and not is_other:
            networks.append([(row, rows)])
        elif not is_other:
            require(section in _TIES, f"line {row.number}: unknown section {row.cells[0]}")
            require(networks, f"line {row.number}: *Vertices should come first")
            networks[-1].append((row, rows))
    return networks


def _all_ties(sections: list[Section], count: int) -> tuple[list[tuple], list[str]]:
    """Return each line's ends, value and whether it is mutual; and the name of its relation.

    A section names its relation, as in `*Arcs :2 "likes"`, or a line does, as in `2: 1 3`.
    """
    ties: list[tuple] = []
    numbers: list[str] = []
    titles: dict[str, str] = {}
    for place, (start, rows) in enumerate(sections, 1):
        section = start.cells[0].lower()
        own = f"matrix {place}" if section == "*matrix" else "unnamed"
        if named := re.match(r": ?(\d+) ?(.*)", " ".join(start.cells[1:])):
            own = named[1]
            titles[own] = named[2] or titles.get(own, own)
        require(
            section != "*matrix" or len(rows) == count,
            f"the *Matrix has {len(rows)} rows, and there are {count} vertices",
        )
        for index, row in enumerate(rows):
            is_marked = row.cells[0].endswith(":")
            line = Row(row.number, row.cells[1:]) if is_marked else row
            for tie in _ties(section, index, line, count):
                ties.append((*tie, section.startswith("*edges")))
                numbers.append(row.cells[0][:-1] if is_marked else own)
    return ties, [titles.get(number, number) for number in numbers]


def _times(row: Row) -> tuple[str, ...]:
    """Return the intervals of time, such as [1-5], that a line of a vertex or a tie gives."""
    return tuple(filter(_TIMES.fullmatch, row.cells[2:]))


def _ties(section: str, index: int, row: Row, count: int) -> Iterator[tuple[int, int, float]]:
    """Yield the source, target and value of each tie on line `index` of a section."""
    if section == "*matrix":
        values = [as_number(cell) for cell in row.cells]
        require(
            len(values) == count and None not in values, f"line {row.number} needs {count} numbers"
        )
        yield from ((index, column, value) for column, value in enumerate(values) if value)
    elif section.endswith("list"):
        others = range(1, len(row.cells))
        yield from ((_vertex(row, 0, count), _vertex(row, other, count), 1.0) for other in others)
    else:
        weight = as_number(row.cell(2))
        yield _vertex(row, 0, count), _vertex(row, 1, count), 1.0 if weight is None else weight


def _vertex(row: Row, column: int, count: int) -> int:
    """Return the vertex, from 0, that a cell numbers from 1, or raise `InputError`."""
    text = row.cell(column)
    if not (text.isdecimal() and 1 <= int(text) <= count):
        raise InputError(
            f'line {row.number}: "{text}" is not a vertex from 1 to {count}; mend the line'
        )
    return int(text) - 1
