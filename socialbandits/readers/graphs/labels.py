"""Turns the cells that name the ends of edges into agents: who is one, and who is the same."""

import re
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from socialbandits.core.graph import plain_form
from socialbandits.errors import counted
from socialbandits.readers.cells import MISSING, R_MISSING, as_number
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import ParsedGraph
from socialbandits.readers.long_tables import as_integers
from socialbandits.readers.questions import ask

_NOBODY = MISSING | {"?", "nobody", "Nobody", "unknown", "missing", "-1", "-9", "-99", "-999"}
_AS_REAL = re.compile(r"\d+\.0|\d(\.\d+)?[eE]\+\d\d")  # 2.0 from pandas, and 1e+05 from R


def number_labels(
    sources: pa.ChunkedArray, targets: pa.ChunkedArray
) -> tuple[Any, np.ndarray, np.ndarray]:
    """Return the different labels, and the position among them of each source and each target."""
    if sources.type != targets.type:
        sources, targets = sources.cast(pa.string()), targets.cast(pa.string())
    ends = pa.chunked_array([*sources.chunks, *targets.chunks], sources.type)
    if (numbers := as_integers(ends)) is None:
        encoded = ends.dictionary_encode().combine_chunks()
        labels, positions = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        # pandas writes 2 as 2.0 in a column with gaps.
        if all(label.removesuffix(".0").isdecimal() or not label for label in labels):
            plain = [label.removesuffix(".0") for label in labels]
            if len(set(plain)) < len(plain):
                merged, moved = np.unique(plain, return_inverse=True)
                labels, positions = merged.tolist(), moved[positions]
    elif numbers.max() < 4 * len(numbers):
        present = np.zeros(numbers.max() + 1, bool)
        present[numbers] = True
        labels = np.flatnonzero(present)
        positions = numbers if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[numbers]
    else:
        labels, positions = np.unique(numbers, return_inverse=True)
    return labels, positions[: len(sources)], positions[len(sources) :]


def doubtful_labels(parsed: ParsedGraph) -> set[str]:
    """Return the labels that may mean nobody, and a few words that come once among numbers."""
    marks = _NOBODY.intersection(parsed.labels)
    words = list(islice((x for x in enumerate(parsed.labels) if not x[1].isdecimal()), 5))
    if len(words) > 4 or len(parsed.labels) <= max(2 * len(words), len(words) + 3):
        return marks
    times = np.bincount(np.concatenate([parsed.source, parsed.target]))
    return marks | {word for place, word in words if times[place] == 1 and as_number(word) is None}


def drop_nobody(parsed: ParsedGraph, marks: set[str], options: GraphOptions) -> None:
    """Leave out the edges to labels such as NA. Their rows still list an agent."""
    if not marks:
        return
    labels = list(map(str, parsed.labels))
    numerals = sum(label.isdecimal() for label in labels if label not in marks)
    among_numbers = numerals > 3 and numerals + len(marks & MISSING) == len(labels)
    nobody = marks & (MISSING if among_numbers else {"", R_MISSING, "#N/A"})
    if options.na is None and marks - nobody:
        raise ask(
            [],
            f'is "{min(marks - nobody)}" an agent, or does it stand for nobody?',
            {"it is a name": {"na": "name"}, "it means nobody": {"na": "nobody"}},
        )
    if nobody := marks if options.na == "nobody" else nobody:
        is_somebody = np.array([label not in nobody for label in labels])
        parsed.kept = is_somebody[parsed.source] & is_somebody[parsed.target]
        position = np.maximum(np.cumsum(is_somebody) - 1, 0)
        parsed.labels = [label for label in labels if label not in nobody]
        parsed.source, parsed.target = position[parsed.source], position[parsed.target]
        rows = counted(int((~parsed.kept).sum()), "row")
        parsed.notices.append(f"found no edge in {rows} where an end is missing")


def spelling(label: str) -> str:
    """Return what labels share if they differ only in case, or in how a number is written."""
    if label.isascii() and label.isalnum():  # most are, and a long file has many
        return label.lower()
    return f"{float(label):.0f}" if _AS_REAL.fullmatch(label) else plain_form(label)


def merge_spellings(parsed: ParsedGraph, options: GraphOptions) -> None:
    """Make one agent of labels that are spelt alike, under the first of them."""
    if not isinstance(parsed.labels, list):
        return
    spellings = list(map(spelling, parsed.labels))
    if len(set(spellings)) == len(spellings):
        return
    _, first, moved = np.unique(spellings, return_index=True, return_inverse=True)
    twin = np.flatnonzero(first[moved] != np.arange(len(moved)))[0]
    if are_one(parsed.labels[first[moved[twin]]], parsed.labels[twin], options):
        parsed.labels = [parsed.labels[index] for index in first]
        parsed.source, parsed.target = moved[parsed.source], moved[parsed.target]


def are_one(label: str, twin: str, options: GraphOptions) -> bool:
    """Return whether labels that are spelt alike are one agent, or ask."""
    if options.merge_spellings is None:
        raise ask(
            [],
            f'are "{label}" and "{twin}" one agent?',
            {"they are two": {"merge_spellings": False}, "they are one": {"merge_spellings": True}},
        )
    return options.merge_spellings
