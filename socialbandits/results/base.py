"""The base class of every result: its tables, figures and notices, and saving it."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import cloudpickle
import pandas as pd

from socialbandits.errors import InputError
from socialbandits.results.contents import Contents
from socialbandits.results.manifest import Manifest
from socialbandits.results.report.formatting import as_text
from socialbandits.results.report.picture import Picture
from socialbandits.results.table_files import read_contents

if TYPE_CHECKING:
    from matplotlib.figure import Figure

C = TypeVar("C", bound=Contents)


class BaseResult(Generic[C]):
    """What every analysis returns. It prints as its main tables, in a terminal or a notebook."""

    _contents_class: ClassVar[type[Contents]] = Contents
    _summary: ClassVar[str]  # the name of the main table

    def __init__(self, contents: C, analysis: Any = None, folder: Path | None = None) -> None:
        """A new result has the `Analysis` that made it, and a loaded one has its folder."""
        self._contents, self._analysis, self._folder = contents, analysis, folder

    # An analysis holds functions that only cloudpickle can pack.
    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))

    def __repr__(self) -> str:
        parts = (x if isinstance(x, str) else as_text(x) for x in self._overview())
        return self._contents.title + "\n" + "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        """Return what a notebook shows: the title, and the main sentences and tables."""
        return "\n".join(
            f"<p>{escape(part)}</p>" if isinstance(part, str) else part.to_html(index=False)
            for part in (self._contents.title, *self._overview())
        )

    @property
    def notices(self) -> list[str]:
        """What was assumed or left out, and why any number is not given."""
        return list(self._contents.notices)

    def summary(self) -> pd.DataFrame:
        """Return the main table.

        Returns:
            A copy of the table that the class's own description names.
        """
        return self.table(self._summary)

    def table(self, name: str | None = None) -> pd.DataFrame:
        """Return any of the result's tables.

        Args:
            name: That of its file, without the suffix; by default the main table.

        Returns:
            A copy of the table.
        """
        return self._contents.table(name or self._summary)

    def figures(self) -> "dict[str, Figure]":
        """Draw the figures of the report, to restyle or save them.

        Returns:
            Each matplotlib figure, by the name of its file.
        """
        from socialbandits.results.report.fonts import legible

        return {each.name: legible(each.figure) for each in self._pictures()}

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write a result folder, with the tables, figures and report, that `load` reads back.

        Args:
            folder: Where to write. It is made if need be.
            overwrite: Whether other results there may be replaced. Your own files never are.
        """
        if self._analysis is None:
            raise InputError(f"this result is already saved; copy the folder {self._folder}")
        self._analysis.save(self, Path(folder), overwrite)

    @classmethod
    def _load(cls, folder: Path, manifest: Manifest) -> Self:
        """Return the result that a folder holds."""
        contents: Any = cls._contents_class(**read_contents(folder, manifest))
        return cls(contents, folder=folder.resolve())

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield the sentences and the rounded tables that are printed under the title."""
        raise NotImplementedError

    def _pictures(self) -> Iterator[Picture]:
        """Yield the figures, drawn from the contents alone so that a loaded result has them too."""
        raise NotImplementedError
