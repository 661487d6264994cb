"""Pajek's .net files. networkx misreads their list sections and any second section."""

from collections.abc import Iterator

import numpy as np

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError, require
from socialbandits.readers.cells import SPACES, Row, as_number, split_rows
from socialbandits.readers.graphs.found import Found, Reading, ignored_weights, prefer_names

_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def from_pajek(text: str, reading: Reading) -> Found:
    names: dict[int, str] = {}
    ties: list[tuple[int, int, float, bool]] = []
    count, notices = 0, []
    for start, rows in _sections(text):
        section = start.cells[0].lower()
        if section in _OTHER_DATA or (section == "*network" and count):
            notices.append(f"ignored everything from {start.cells[0]} on line {start.number}")
            break
        if section == "*vertices":
            require(not count, f"line {start.number}: *Vertices comes a second time")
            require(start.cell(1).isdigit(), f"line {start.number}: *Vertices needs a count")
            count = int(start.cell(1))
            check_limit("agents", count)
            check_memory(300 * count, "the network", "use a smaller one")
            names = {_vertex(row, 0, count): row.cell(1) for row in rows}
        elif section in _TIES:
            require(
                section != "*matrix" or len(rows) == count, "the *Matrix is cut off or not square"
            )
            mutual = section.startswith("*edges")
            for index, row in enumerate(rows):
                ties += [(*tie, mutual) for tie in _ties(section, index, row, count)]
        else:
            require(section == "*network", f"line {start.number}: unknown section {start.cells[0]}")
    require(ties or len(names) == count, "there are no edges and too few vertices: it is cut off")
    ids = [str(number + 1) for number in range(count)]
    labels = prefer_names(ids, [names.get(number) for number in range(count)], notices)
    source, target, weight, both_ways = np.array(ties, float).reshape(-1, 4).T
    found = Found("Pajek", labels, source.astype(int), target.astype(int), not both_ways.all())
    found.weight, found.notices = weight if reading.weight else None, notices
    if found.directed:
        found.add_reverses(both_ways == 1)
    if not reading.weight and (weight != 1).any():
        notices.append(ignored_weights("the value of each line"))
    return found


def _sections(text: str) -> list[tuple[Row, list[Row]]]:
    sections: list[tuple[Row, list[Row]]] = []
    for row in split_rows(text, SPACES):
        if row.cells[0].startswith("*"):
            sections.append((row, []))
        elif sections and not row.cells[0].startswith("%"):
            sections[-1][1].append(row)
    return sections


def _ties(section: str, index: int, row: Row, count: int) -> Iterator[tuple[int, int, float]]:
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
    text = row.cell(column)
    if not (text.isdecimal() and 1 <= int(text) <= count):
        raise InputError(
            f'line {row.number}: "{text}" is not a vertex from 1 to {count}; '
            "mend the line, or the file is cut off"
        )
    return int(text) - 1
