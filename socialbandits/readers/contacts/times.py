"""Reads the times of contacts, which are numbers, dates or times of day."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialbandits.errors import InputError
from socialbandits.readers.cells import THOUSANDS, as_number
from socialbandits.readers.questions import ask

Kind = Literal["numbers", "dates", "times of day"]
SECOND, DAY = 10**6, 86_400 * 10**6  # dates and times of day are in microseconds

CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:,|\b)"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?(?:[-/.]\d\d?\b|[-/.]\d\dT|$)|\d{8}(?:[T ]|$)"
_MONTH = r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_OTHER_WORDS = r"(?i)(?<![a-z])(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|am|pm|utc|gmt|t|z)(?![a-z])"
_ZONE = r"(?i)\d:?\d\d(?:\.\d+)? ?(?:[ap]m ?)?(?:z|utc|gmt)|:\d\d(?:\.\d+)? ?(?:[ap]m ?)?[-+]\d\d"
_NAMED_ZONE = r"(?i)(?:utc|gmt) ?([-+])(\d\d?)(?::?(\d\d))?\b"
_CLOCK_AND_ZONE = rf"{CLOCK}(?: ?[-+]\d\d:?(?:\d\d)?\b)?|[-+]\d\d:\d\d"
_GROUPED = r"\d{1,3}([,.\s]\d{3})+([,.]\d+)?"
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_FORMS = "write a number, or a date such as 2024-03-25 or 2024-03-25 14:30"


class Times(NamedTuple):
    """Some times, with their kind and what was assumed in reading them."""

    values: np.ndarray
    kind: Kind
    notices: tuple[str, ...] = ()

    def shown(self, value: Any) -> str:
        """Return one time as text."""
        if self.kind == "numbers":
            return f"{value:,}" if isinstance(value, np.integer) else f"{value:,.15g}"
        moment = str(pd.Timestamp(value, unit="us"))
        return moment.removesuffix(" 00:00:00") if self.kind == "dates" else moment.split()[1]


def read_times(cells: Any, place: Callable[[int], str], day_first: bool | None) -> Times:
    """Return the times in an Arrow column, or raise `InputError` at a cell's `place`."""
    with suppress(pa.ArrowInvalid):
        return _whole_numbers(np.asarray(cells.cast(pa.int64())), place)
    with suppress(pa.ArrowInvalid):  # the usual form of dates, for which Arrow is quickest
        return Times(np.asarray(cells.cast(pa.timestamp("us")).cast(pa.int64())), "dates")
    texts = cells.unique()

    def named(index: Any) -> str:
        """Return where one of the different cells first stands, and its text."""
        return f'{place(pc.index(cells, texts[index]).as_py())}: the time is "{texts[index]}"'

    series = texts.to_pandas()
    numbers = [x for x in series[:99] if as_number(x) is not None or re.fullmatch(_GROUPED, x)]
    if 2 * len(numbers) >= min(99, len(series)):
        times = _real_numbers(texts, named)
    elif re.fullmatch(CLOCK, series[0]):
        times = _times_of_day(series, named)
    else:
        times = _dates(series, named, day_first)
    return times._replace(values=times.values[np.asarray(pc.index_in(cells, texts))])


def _whole_numbers(values: np.ndarray, place: Callable[[int], str]) -> Times:
    """Return whole numbers as they are, or as dates if most are written like 20240325."""
    usual = str(np.quantile(values[:: len(values) // 999 + 1], 0.5, method="higher"))
    if (form := _COMPACT.get(len(usual))) and "19" <= usual < "21":
        different, which = np.unique(values, return_inverse=True)
        texts = pd.Series(different.astype(str))
        moments = pd.to_datetime(
            texts.where(texts.str.len() == len(usual)), format=form, errors="coerce"
        )
        if moments.notna().mean() > 0.5:
            _check(
                moments.notna().to_numpy()[which],
                lambda row: f'{place(row)}: the time is "{values[row]}"',
                "the others are dates, and that is none",
            )
            return Times(_microseconds(moments)[which], "dates", (f"read {usual} as a date",))
    return Times(values, "numbers")


def _real_numbers(texts: pa.Array, named: Callable[[Any], str]) -> Times:
    """Return numbers that may have a decimal mark, or raise if that could mark thousands."""
    try:
        values = np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        values = np.array([as_number(each) for each in texts.to_pylist()], float)
    _check(np.isfinite(values), named, "write a plain number, with no thousands marks")
    is_marked = np.asarray(pc.match_substring_regex(texts, f"^{THOUSANDS.pattern}$"))
    is_small = np.asarray(pc.match_substring_regex(texts, r"^[+-]?\d{1,3}(,\d+)?$"))
    if is_small.any() and (is_marked | is_small).all():
        _check(~is_marked, named, "if the point marks thousands leave it out, and else add a 0")
    return Times(values, "numbers")


def _times_of_day(texts: pd.Series, named: Callable[[Any], str]) -> Times:
    """Return times such as 14:30 and 14:30:20, as the time since midnight."""
    moments = _moments("1970-01-01 " + texts)
    _check(moments.notna() & texts.str.fullmatch(CLOCK), named, "write it as in 14:30 or 14:30:20")
    notice = "the times have no dates, so they are taken as hours and minutes of one day"
    return Times(_microseconds(moments), "times of day", (notice,))


def _dates(texts: pd.Series, named: Callable[[Any], str], day_first: bool | None) -> Times:
    """Return dates in any usual form, or ask which of two numbers is the day."""
    # pandas reads UTC+1 as POSIX does, an hour behind.
    texts = texts.str.replace(_NAMED_ZONE, lambda x: f"{x[1]}{x[2]:0>2}:{x[3] or '00'}", regex=True)
    _check(~_are_spans(texts), named, "give the start alone, and any end in a column of its own")
    has_zone, is_short = texts.str.contains(_ZONE), texts.str.match(_DAY_AND_MONTH)
    notices = []
    if not is_short.any():
        moments = _moments(texts)
    else:
        orders = (True, False) if day_first is None else (day_first,)
        readings = {order: _moments(_year_first(texts, order)) for order in orders}
        order = min(readings, key=lambda order: readings[order].isna().sum())
        moments, other = readings[order], readings.get(not order)
        if other is not None and moments.notna().all():
            has_century = texts.str.match(r"\d+\D\d+\D\d{4}")
            in_doubt = (is_short & ~has_century) | (other.notna().all() & (other != moments))
            if in_doubt.any():
                answers = {"it is day, month, year": True, "it is month, day, year": False}
                question = f"{named(in_doubt.argmax())}; which number is the day?"
                question += "" if has_century.all() else " Should the year be first, write it whole"
                raise ask([], question, {k: {"day_first": v} for k, v in answers.items()})
            if other.isna().any():
                first = "day" if order else "month"
                notices.append(f"read dates with the {first} first, as only that fits them all")
    _check(moments.notna(), named, _FORMS)
    _check(has_zone == has_zone[0], named, "give a time zone with every time, or with none")
    return Times(_microseconds(moments), "dates", tuple(notices))


def _are_spans(texts: pd.Series) -> pd.Series:
    """Return which times end as in 09:00-10:00, if most do so, and that is not one time zone."""
    clocks = texts.str.extract(r"(?<![:\d])(\d\d?):(\d\d) ?- ?(\d\d?):(\d\d)$").astype(float)
    start, end = (60 * clocks[hour] + clocks[hour + 1] for hour in (0, 2))
    return (start < end) & ((start < end).mean() > 0.5 and end.nunique() > 1)


def _year_first(texts: pd.Series, day_first: bool) -> pd.Series:
    """Return dates such as 25/03/2024 and 3/25/24 as 2024-03-25."""

    def turned(found: re.Match) -> str:
        month, day = (found[2], found[1]) if day_first else (found[1], found[2])
        century = "" if len(found[3]) == 4 else "19" if found[3] >= "69" else "20"
        return f"{century}{found[3]}-{month:0>2}-{day:0>2}"

    return texts.str.replace(_DAY_AND_MONTH, turned, regex=True)


def _moments(texts: pd.Series) -> pd.Series:
    """Return dates that have the year first or the month in letters; NaT for any other text."""
    texts, how = texts.astype(object), {"errors": "coerce", "utc": True}
    is_plain = texts.str.match(_YEAR_FIRST)
    moments = pd.to_datetime(texts.where(is_plain), format="ISO8601", **how).dt.as_unit("us")
    rest = texts[moments.isna()]
    # pandas would make a date of nearly anything, so it gets only those that cannot be mistaken.
    numbers = rest.str.replace(_CLOCK_AND_ZONE, " ", regex=True).str.count(r"\d+")
    is_whole = rest.str.contains(_MONTH) & (numbers == 2)
    is_whole |= rest.str.match(r"\d{4}[-/.](?:0?\d|1[0-2])[-/.]\d+\b") & (numbers == 3)
    words = rest.str.replace(_MONTH, "", regex=True).str.replace(_OTHER_WORDS, "", regex=True)
    if len(rest := rest[is_whole & ~words.str.contains(r"[^\W\d]")]):
        moments[rest.index] = pd.to_datetime(rest, format="mixed", **how).dt.as_unit("us")
    return moments


def _microseconds(moments: pd.Series) -> np.ndarray:
    """Return dates as the microseconds since 1970."""
    return moments.dt.as_unit("us").astype(np.int64).to_numpy()


def _check(is_good: Any, named: Callable[[Any], str], fix: str) -> None:
    """Raise `InputError` that names the first cell that is not good."""
    if not is_good.all():
        raise InputError(f"{named(np.argmin(is_good))}; {fix}")
