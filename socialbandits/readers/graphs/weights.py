"""What the numbers on the edges mean: weights, ties and their absence, or nothing."""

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
from socialbandits.readers.graphs.found import Found, Reading, Values
from socialbandits.readers.questions import Options, ask, setting

_MARKS = (TRUTHS, {"y": 1, "n": 0}, {"x": 1}, {"+": 1, "-": -1}, {"positive": 1, "negative": -1})
_SIGNS = ("sign", "rating", "tie")


def weigh(found: Found, reading: Reading) -> np.ndarray | None:
    """Marks in `found` the rows that are no tie, and returns the weights if they are asked for."""
    listed = np.ones(len(found.source), bool) if found.kept is None else found.kept
    tied, weights = listed, None
    if reading.tie is not None:
        values = found.use(found.find(reading.tie))
        tied = listed & (_checked(values, listed, as_weights=False) > 0)
        if left_out := int(listed.sum() - tied.sum()):
            found.notices.append(
                f"left out {counted(left_out, 'edge')} where {values.what} is not above 0"
            )
    weighing = None
    if reading.weight is not False and reading.weight != "":
        weighing = found.use(found.find(reading.weight))
        weights = _checked(weighing, tied, as_weights=True)
    elif reading.tie is None and (usual := found.usual):
        what = usual.what if usual.column is None else f"column {usual.column + 1}"
        if found.finder or (_numbers(usual.cells) != 1).any():
            found.notices.append(f"ignored {what}; set weight to weigh neighbours by it")
    if reading.tie is None and not reading.all_ties:
        _check_all_are_ties(found, weighing)
    counting = tied if weights is None else tied & (weights > 0)
    if found.directed is None and (counting != listed).any() and _is_listed_both_ways(found):
        found.directed = True  # as a matrix is
    if reading.tie is not None:
        found.kept = tied
    return weights


def _numbers(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """NaN where there is none."""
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


def _checked(values: Values, kept: np.ndarray, as_weights: bool) -> np.ndarray:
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


def _check_all_are_ties(found: Found, weighing: Values | None) -> None:
    """Ask where some edges have a value above 0, and others have not."""
    nodes, faults = len(found.labels), []
    answers: dict[str, Options] = {"every edge that is listed is a tie": {"all_ties": True}}
    # Where every pair may be listed, a gap can mean no tie too.
    is_full = nodes > 2 and 2 * len(found.source) >= nodes * (nodes - 1)
    for values in found.possible_ties:
        is_sign = heading(str(values.name)) in _SIGNS
        if weighing and (values.name == weighing.name or not is_sign):  # the weights have said it
            continue
        numbers = _numbers(values.cells)
        if (numbers > 0).all() or not (
            (numbers > 0).any() or len(set(numbers[np.isfinite(numbers)])) > 1
        ):
            continue
        numbers = numbers[_joins_two(found)]
        cases = {"0": numbers == 0, "negative": numbers < 0, "empty": np.isnan(numbers) & is_full}
        if how := [f"{k} on {counted(int(n.sum()), 'edge')}" for k, n in cases.items() if n.any()]:
            faults.append(f"{values.what} is {' and '.join(how)}")
            answers[f"only those above 0 in {values.what} are"] = {"tie": values.name}
    if faults:
        raise ask([], f"{'; '.join(faults)}. Are those ties, or to be left out?", answers)


def _joins_two(found: Found) -> np.ndarray:
    """The rows that name two nodes, and not one twice or beside nobody."""
    differ = np.not_equal(found.source, found.target)
    return differ if found.kept is None else differ & found.kept


def _is_listed_both_ways(found: Found) -> bool:
    """Return whether every edge between two nodes is listed in reverse too."""
    rows = _joins_two(found)
    source, target = np.asarray(found.source)[rows], np.asarray(found.target)[rows]
    forwards, backwards = edge_codes(source, target), edge_codes(target, source)
    return np.array_equal(np.unique(forwards), np.unique(backwards))
