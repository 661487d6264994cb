"""Cuts time into windows of one step, from the earliest time."""

import re
from typing import Any, NamedTuple

import numpy as np

from socialbandits.core.limits import LIMITS
from socialbandits.errors import InputError, require
from socialbandits.readers.cells import as_number
from socialbandits.readers.contacts.times import DAY, SECOND, Times

_UNITS = {
    ("week", "w"): 7 * DAY,
    ("day", "d"): DAY,
    ("hour", "h", "hr"): 3600 * SECOND,
    ("minute", "min"): 60 * SECOND,
    ("second", "s", "sec"): SECOND,
    ("millisecond", "ms"): 1000,
}


class Windows(NamedTuple):
    """The windows into which a file's times are cut."""

    times: Times
    earliest: Any
    latest: Any
    step: Any

    @property
    def span(self) -> str:
        """Return the earliest and the latest time, in words."""
        return f"from {self.times.shown(self.earliest)} to {self.times.shown(self.latest)}"

    @property
    def step_in_words(self) -> str:
        """Return the length of a window, as in "300" or "5 minutes"."""
        if self.times.kind == "numbers":
            return f"{self.step:,.15g}"
        whole = (each for each in _UNITS.items() if self.step % each[1] == 0)
        (name, *_), length = next(whole, (("second",), SECOND))
        return f"{self.step / length:,.15g} {name}{'s' * (self.step != length)}"

    def of(self, values: Any, just_before: Any = False) -> np.ndarray:
        """Return the window of each time, or where `just_before`, of the moment before it."""
        if isinstance(self.step, int) and self.times.values.dtype.kind == "i":
            return (values - self.earliest - just_before) // self.step
        # Without this, 0.3 would fall short of the third step of 0.1.
        largest = float(max(abs(self.earliest), abs(self.latest)))
        slack = 4 * np.spacing(largest)
        if self.step != round(self.step, 9):  # such as 1/24, whose multiples have 15 digits saved
            slack = max(slack, 1e-14 * largest)
        return np.floor((values - self.earliest + np.where(just_before, -slack, slack)) / self.step)


def windows_of(times: Times, step: float | str | None, notices: list[str]) -> Windows:
    """Return the windows of a step, or raise `InputError` if they would be one or too many."""
    windows = Windows(times, times.values.min(), times.values.max(), 1)
    require(
        windows.earliest < windows.latest,
        f"every contact is at the time {times.shown(windows.earliest)}, so no network.step gives "
        'more than one window; check network.time, or read it as a graph with kind = "file"',
    )
    span = windows.latest.item() - windows.earliest.item()
    require(span < 2**62, "the times lie too far apart")
    if step is None:
        return _by_own_clock(windows, notices)
    windows = windows._replace(step=_length(step, times, notices))
    count = span / windows.step + 1
    said = f"network.step is {windows.step_in_words}, and the times run {windows.span}"
    require(
        count <= LIMITS["windows"],
        f"{said}. That is past the limit of {LIMITS['windows']:,} windows; lengthen the step",
    )
    require(
        count > 1.5 and windows.of(windows.latest) > 0,
        f"{said}, which leaves one window; shorten the step. For one fixed graph, set "
        'kind = "file" and merge_times = true',
    )
    return windows


def _by_own_clock(windows: Windows, notices: list[str]) -> Windows:
    """Return a window for each tick of the file's clock, if most ticks have a contact."""
    different = np.unique(windows.times.values)
    if not (different % 1).any():
        tick = int(np.gcd.reduce((different - windows.earliest).astype(np.int64)))
        ticking = windows._replace(step=tick)
        if ticking.of(windows.latest) < min(2 * len(different), LIMITS["windows"]):
            notices.append(f"took the file’s own tick, {ticking.step_in_words}, as the step")
            return ticking
    unit = "in their unit" if windows.times.kind == "numbers" else 'as in step = "15min"'
    raise InputError(
        f"network.step (--step) is missing. The times run {windows.span}; give the length of a "
        f"round, {unit}"
    )


def _length(step: float | str, times: Times, notices: list[str]) -> float:
    """Return a step in the unit of the times, or raise `InputError` if it does not suit them."""
    number = as_number(step.strip()) if isinstance(step, str) else step
    if number is None:
        length = _duration(str(step))
        require(
            times.kind != "numbers",
            f'network.step is "{step}", but the times are plain numbers; give it in their unit, '
            f"such as {length / SECOND:.15g} if they are seconds",
        )
    elif times.kind == "numbers":
        require(number > 0, f"network.step is {step}; it should be above 0")
        return int(number) if number % 1 == 0 and number < 2**62 else number
    else:
        length = round(min(number * SECOND, 2**62))
        notices.append(f"took step = {step} as seconds")
    require(length > 0, f"network.step is {step!r}; it should be above 0")
    require(
        length % DAY == 0 or (times.values % DAY).any(),
        f'network.step is {step!r}, and the times are days; give whole days, as in "1 day". If '
        'another column has the time of day, join the two, as in time = "date+clock"',
    )
    return length


def _duration(text: str) -> int:
    """Return a length of time such as "15min" in microseconds, or raise `InputError`."""
    found = re.fullmatch(r"(\d*\.?\d+)?\s*([a-z]+)", text.strip().lower())
    for names, length in _UNITS.items():
        if found and found[2] in (*names, *(f"{name}s" for name in names if len(name) > 1)):
            return round(min(float(found[1] or 1) * length, 2**62))
    raise InputError(
        f'network.step is "{text}"; give a number, or a length such as "20s", "15min", "1h", '
        '"1 day" or "2 weeks"'
    )
