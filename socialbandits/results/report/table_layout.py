"""Fits a table to the page, so that no column lies beyond its edge."""

from dataclasses import dataclass

import pandas as pd

_PAGE, _WIDEST_COLUMN, _PADDING = 165, 30, 3  # in characters; longer cells wrap


@dataclass(frozen=True)
class Table:
    """A table of text for a page."""

    rows: pd.DataFrame  # of text
    caption: str = ""
    keys: int = 1  # so many leading columns name a row
    folds: bool = True  # whether a column with one value is said once, beneath

    def laid_out(self) -> tuple[dict[str, str], list[pd.DataFrame]]:
        """Return what all rows have in common, and the rest in parts that each fit the page."""
        common = (
            in_common(self.rows.iloc[:, self.keys :]) if self.folds and len(self.rows) > 1 else {}
        )
        names = [name for name in self.rows.columns[self.keys :] if name not in common]
        if not names:
            common, names = {}, list(self.rows.columns[self.keys :])
        keys = list(self.rows.columns[: self.keys])
        parts = [keys]
        for name in names:
            if parts[-1] != keys and sum(map(self._width, [*parts[-1], name])) > _PAGE:
                parts.append(keys)
            parts[-1] = [*parts[-1], name]
        return common, [self.rows[part] for part in parts]

    def _width(self, name: str) -> int:
        """Return about how many characters wide a column is on the page."""
        longest = max(map(len, [*self.rows[name], *name.split()]))
        return min(longest, _WIDEST_COLUMN) + _PADDING


def in_common(rows: pd.DataFrame) -> dict[str, str]:
    """Return the value of each column that has only one."""
    return {name: rows[name].iloc[0] for name in rows.columns if rows[name].nunique() == 1}
