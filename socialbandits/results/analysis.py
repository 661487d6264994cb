"""The base class of every analysis: it claims a folder, computes, and writes the result."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from socialbandits.errors import notify
from socialbandits.results.base import BaseResult
from socialbandits.results.claims import Work
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.table_files import write_contents
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner, open_runner
from socialbandits.running.stores import MemoryStore

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

R = TypeVar("R", bound=BaseResult)


class Analysis(ABC, Generic[R]):
    """One question with its inputs, checked and ready to be answered.

    A subclass lies in a package whose `result.py` has its kind of result, which is how `load`
    finds that again.

    Attributes:
        notices: Those given so far, which become the result's.
    """

    def __init__(self, options: Options) -> None:
        self.options = options
        self.notices: list[str] = []

    @abstractmethod
    def describe_work(self) -> Work:
        """Return what identifies the work, and the files that its folder is sure to hold."""

    @abstractmethod
    def compute(self, runner: Runner) -> R:
        """Return the result. Work that goes through `runner` is shared out, saved and resumed."""

    @abstractmethod
    def sections(self, result: R, place: "Place") -> "list[Section]":
        """Save the figures through `place`, and return the page's sections, the answer first."""

    def write_files(self, result: R, folder: ResultFolder) -> None:
        """Write any files of the result other than its tables, figures and page."""

    @cached_property
    def work(self) -> Work:
        """Return what `describe_work` returns, which is worked out only once."""
        return self.describe_work()

    def fix_identity(self) -> None:
        """Fingerprint the work now, since a user's code may change before the result is saved."""
        _ = self.work

    def say(self, *notices: str) -> None:
        """Give each notice that is new, and keep it for the result."""
        new = [each for each in dict.fromkeys(notices) if each not in self.notices]
        notify(*new)
        self.notices += new

    def run(self, out: str | Path | None = None, overwrite: bool = False) -> R:
        """Return the result. Given a folder, go on from its saved work, and write into it."""
        self.fix_identity()
        if out is None:
            with open_runner(self.options, MemoryStore()) as runner:
                return self.compute(runner)
        with claim(Path(out), self.work, overwrite) as folder:
            with open_runner(self.options, folder.chunks) as runner:
                result = self.compute(runner)
            self._write(result, folder)
        return result

    def save(self, result: R, out: Path, overwrite: bool) -> None:
        """Write a result that was computed earlier into a folder."""
        with claim(out, self.work, overwrite) as folder:
            self._write(result, folder)

    def _write(self, result: R, folder: ResultFolder) -> None:
        """Write all of a result's files and its manifest into a claimed folder."""
        package = type(result).__module__.split(".")[-2]
        with folder.writing() as description:
            self.write_files(result, folder)
            notices = folder.shareable(result.notices)
            description |= {"analysis": package, "notices": notices}
            description |= write_contents(folder, result._contents)
            self._write_page(result, folder, notices)

    def _write_page(self, result: R, folder: ResultFolder, notices: list[str]) -> None:
        """Draw a result's figures, and write its report.html."""
        from socialbandits.results.report.page import write_page

        sections = self.sections(result, folder.file)
        write_page(folder.file("report.html"), result._contents.title, sections, notices)
