"""Pajek's .net files. networkx misreads their list sections and any second section."""

from collections.abc import Iterator

import numpy as np

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError, require
from socialbandits.readers.cells import Row, as_number
from socialbandits.readers.graphs.found import Found, prefer_names
from socialbandits.readers.tables import SPACES, split

_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OTHER_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def from_pajek(text: str) -> Found:
    names: dict[int, str] = {}
    ties: list[tuple[int, int, float, bool]] = []
    count, has_two_modes, notices, sections = 0, False, [], _sections(text)
    for start, rows in sections:
        section = start.cells[0].lower()
        if section in _OTHER_DATA or (section == "*network" and count):
            notices.append(f"ignored everything from {start.cells[0]} on line {start.number}")
            break
        if section == "*vertices":
            require(not count, f"line {start.number}: *Vertices comes a second time")
            require(start.cell(1).isdigit(), f"line {start.number}: *Vertices needs a count")
            count, has_two_modes = int(start.cell(1)), start.cell(2).isdigit()
            check_limit("agents", count)
            check_memory(300 * count, "the network", "use a smaller one")
            names = {_vertex(row, 0, count): row.cell(1) for row in rows}
        elif section in _TIES:
            if section == "*matrix" and len(rows) != count:
                require(
                    not has_two_modes,
                    "this is a two-mode matrix, such as people by clubs; project it onto one mode",
                )
                raise InputError(
                    f"the *Matrix has {len(rows)} rows, and there are {count} vertices"
                )
            mutual = section.startswith("*edges")
            for index, row in enumerate(rows):
                ties += [(*tie, mutual) for tie in _ties(section, index, row, count)]
        else:
            require(section == "*network", f"line {start.number}: unknown section {start.cells[0]}")
    of_ties = [start for start, _ in sections if start.cells[0].lower() in _TIES]
    require(
        of_ties or len(names) in (0, count),
        "there are too few vertices and no edges: it is cut off",
    )
    relations = {
        start.cell(1): " ".join(start.cells[1:]) for start in of_ties if ":" in start.cell(1)
    }
    if len(relations) > 1:
        notices.append(
            f"merged the relations {', '.join(relations.values())}; "
            "to read one alone, remove the other sections from a copy of the file"
        )
    ids = [str(number + 1) for number in range(count)]
    labels = prefer_names(ids, [names.get(number) for number in range(count)], notices)
    source, target, weight, both_ways = np.array(ties, float).reshape(-1, 4).T
    found = Found("Pajek", labels, source.astype(int), target.astype(int), False, notices=notices)
    found.set_direction(both_ways == 1)
    found.set_sole_values("the value of each line", weight)
    return found


def _sections(text: str) -> list[tuple[Row, list[Row]]]:
    sections: list[tuple[Row, list[Row]]] = []
    for row in split(text, SPACES):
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
            f'line {row.number}: "{text}" is not a vertex from 1 to {count}; mend the line'
        )
    return int(text) - 1
