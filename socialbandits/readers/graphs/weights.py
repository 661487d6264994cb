"""Decides what the numbers on the edges mean: weights, ties and their absence, or nothing."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.core.graph import edge_codes
from socialbandits.errors import InputError, counted
from socialbandits.readers.cells import (
    MISSING,
    TRUTHS,
    as_number,
    check_decimal_marks,
    heading,
    is_value,
)
from socialbandits.readers.graphs.options import GraphOptions
from socialbandits.readers.graphs.parsed_graph import EdgeValues, ParsedGraph
from socialbandits.readers.questions import Options, ask, setting

_MARKS = (TRUTHS, {"y": 1, "n": 0}, {"x": 1}, {"+": 1, "-": -1}, {"positive": 1, "negative": -1})
_SIGNS = ("sign", "rating", "tie")


def weights_of(parsed: ParsedGraph, options: GraphOptions) -> np.ndarray | None:
    """Return the edges' weights, or None unless asked for, and mark the rows that are no tie."""
    listed = np.ones(len(parsed.source), bool) if parsed.kept is None else parsed.kept
    tied, weights = listed, None
    if options.tie is not None:
        values = parsed.use(parsed.find(options.tie))
        tied = listed & (_checked(values, listed, as_weights=False) > 0)
        if left_out := int(listed.sum() - tied.sum()):
            parsed.notices.append(
                f"left out {counted(left_out, 'edge')} where {values.what} is not above 0"
            )
    weighing = None
    if options.weight is not False and options.weight != "":
        weighing = parsed.use(parsed.find(options.weight))
        weights = _checked(weighing, tied, as_weights=True)
    elif options.tie is None and (usual := parsed.usual):
        what = usual.what if usual.column is None else f"column {usual.column + 1}"
        if parsed.finder or (_numbers(usual.cells) != 1).any():
            parsed.notices.append(f"ignored {what}; set weight to weigh neighbours by it")
    if options.tie is None and not options.all_ties:
        _check_all_are_ties(parsed, weighing)
    counting = tied if weights is None else tied & (weights > 0)
    if parsed.directed is None and (counting != listed).any() and _is_listed_both_ways(parsed):
        parsed.directed = True  # as a matrix is
    if options.tie is not None:
        parsed.kept = tied
    return weights


def _numbers(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return the cells as numbers, reading marks such as yes, no and x; NaN where there is none."""
    try:
        return np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        texts = cells.unique()
        words = [text.lower() for text in texts.to_pylist()]
        marks: Mapping[str, float] = max(_MARKS, key=lambda each: len(each.keys() & words))
        if (
            not all(x in marks or is_value(x) or x == "neutral" for x in words)
            or "+" in marks.keys() - words
        ):
            marks = TRUTHS  # among other words, n is no mark; and - alone is an empty cell
        numbers = [marks.get(word, as_number(word)) for word in words]
        return np.array(numbers, float)[np.asarray(pc.index_in(cells, texts))]


def _checked(values: EdgeValues, kept: np.ndarray, as_weights: bool) -> np.ndarray:
    """Return a column's numbers, or raise `InputError` at a kept row's bad weight or tie."""
    numbers = _numbers(values.cells)
    if values.cells.type == pa.string():
        check_decimal_marks(values.cells.unique().to_pylist())
    for index in np.flatnonzero(kept & ~(np.isfinite(numbers) & (numbers >= 0))).tolist():
        text, place = str(values.cells[index].as_py()), values.place(index)
        if not as_weights and np.isnan(numbers[index]) and text not in MISSING:
            raise InputError(f'{place}: the tie is "{text}"; it should be a number, true or false')
        if as_weights:
            rule = "weights should be numbers, without thousands marks"
            if numbers[index] < 0:
                rule = "weights cannot be negative"
            raise InputError(
                f'{place}: the weight is "{text}"; {rule}. '
                f"To leave out the edges with none above 0, {setting(tie=values.name)}"
            )
    return numbers


def _check_all_are_ties(parsed: ParsedGraph, weighing: EdgeValues | None) -> None:
    """Ask whether all edges are ties, if a column is above 0 for some and not for others."""
    nodes, faults = len(parsed.labels), []
    answers: dict[str, Options] = {"every edge that is listed is a tie": {"all_ties": True}}
    # Where every pair may be listed, a gap can mean no tie too.
    is_full = nodes > 2 and 2 * len(parsed.source) >= nodes * (nodes - 1)
    for values in parsed.possible_ties:
        is_sign = heading(str(values.name)) in _SIGNS
        if weighing and (values.name == weighing.name or not is_sign):  # the weights have said it
            continue
        numbers = _numbers(values.cells)
        if (numbers > 0).all() or not (
            (numbers > 0).any() or len(set(numbers[np.isfinite(numbers)])) > 1
        ):
            continue
        numbers = numbers[_joins_two(parsed)]
        cases = {"0": numbers == 0, "negative": numbers < 0, "empty": np.isnan(numbers) & is_full}
        if how := [f"{k} on {counted(int(n.sum()), 'edge')}" for k, n in cases.items() if n.any()]:
            faults.append(f"{values.what} is {' and '.join(how)}")
            answers[f"only those above 0 in {values.what} are"] = {"tie": values.name}
    if faults:
        raise ask([], f"{'; '.join(faults)}. Are those ties, or to be left out?", answers)


def _joins_two(parsed: ParsedGraph) -> np.ndarray:
    """Return which rows name two nodes, and not one twice or one beside nobody."""
    differ = np.not_equal(parsed.source, parsed.target)
    return differ if parsed.kept is None else differ & parsed.kept


def _is_listed_both_ways(parsed: ParsedGraph) -> bool:
    """Return whether every edge between two nodes is listed in reverse too."""
    rows = _joins_two(parsed)
    source, target = np.asarray(parsed.source)[rows], np.asarray(parsed.target)[rows]
    forwards, backwards = edge_codes(source, target), edge_codes(target, source)
    return np.array_equal(np.unique(forwards), np.unique(backwards))
