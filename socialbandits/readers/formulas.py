"""Adds and removes the apostrophe that keeps a spreadsheet from running a cell as a formula."""

import re

# Text that has apostrophes before a formula gets one more, so that exactly one can be taken off.
_FORMULA = re.compile(r"[\s']*([=@]|[+-](?!\d+(\.\d+)?\s*\Z))")


def escaped(text: str) -> str:
    """Return the text, behind an apostrophe if a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    """Return a cell without the apostrophe that `escaped` put before it."""
    return cell[1:].strip() if cell.startswith("'") and _FORMULA.match(cell) else cell
