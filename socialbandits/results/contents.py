"""The data of a result: all that is saved in a folder and loaded again."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from socialbandits.errors import unknown


@dataclass(frozen=True)
class Contents:
    """A result's title, notices and tables. An analysis may add fields in a subclass."""

    # The further fields that are saved, in the manifest. They must be plain JSON values.
    FACTS: ClassVar[tuple[str, ...]] = ()
    # Tables that get no CSV file, since they are large or serve only the figures.
    NO_CSV: ClassVar[tuple[str, ...]] = ()

    title: str
    notices: list[str]
    tables: dict[str, pd.DataFrame]

    def table(self, name: str) -> pd.DataFrame:
        """Return a copy of a table, as users get it and as its CSV file has it."""
        if name not in self.tables:
            raise unknown("table", name, [x for x in self.tables if not x.startswith("example")])
        return self.tables[name].copy()
