"""How the package speaks up: errors that a user can mend, and notices."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

RESUMES = "The work can resume: the same command goes on from what was saved"


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the fix."""


class Notice(UserWarning):
    """Something was assumed, dropped or deserves care, and the work went on."""


class HeavyTailNotice(Notice):
    """A few bad runs carry a mean in a stored result, so its intervals are withheld."""


class LockInNotice(Notice):
    """A stored result may lack runs that lock in, so its intervals are withheld."""


def notify(*notices: str | Notice) -> None:
    """Give each notice to the user, as a warning."""
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=3)


def require(condition: object, message: str) -> None:
    """Raise `InputError` with the message, unless the condition holds."""
    if not condition:
        raise InputError(message)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Start the message of any `InputError` raised inside with where it happened."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not known, with the nearest name or all the choices."""
    choices = list(known)
    if nearest := difflib.get_close_matches(str(name).lower(), choices, n=1):
        return InputError(f'unknown {what} "{name}"; did you mean "{nearest[0]}"?')
    listed = ", ".join(choices[:20]) + (", …" if len(choices) > 20 else "")
    hint = f"choose from {listed}" if choices else "there are none to choose from"
    return InputError(f'unknown {what} "{name}"; {hint}')


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 run" or "2,000 runs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def missing_extra(what: str, extra: str) -> str:
    """Return the message that says how to install an extra that something needs."""
    return (
        f'{what} needs the extra "{extra}"; in the socialbandits source folder, run '
        f'pip install ".[{extra}]"'
    )
