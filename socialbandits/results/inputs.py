"""What a result folder keeps of a study's files: what the study uses, and nothing else.

Each trimmed file is read again as the study read it, so none is stored that would play otherwise.
"""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from socialbandits.core.components import Component, parameter_values
from socialbandits.core.fingerprints import fingerprint
from socialbandits.core.graph import Graph
from socialbandits.core.input_files import InputFile, UsedColumns, reading_instead
from socialbandits.core.introspection import is_ours
from socialbandits.errors import InputError, require
from socialbandits.readers.trimming import Trim, trimmed
from socialbandits.scenario.study import Condition
from socialbandits.scenario.wording import GIVEN_KINDS
from socialbandits.world.bandit import Bandit
from socialbandits.world.network import Network
from socialbandits.world.policy import Policy


class _Reader(NamedTuple):
    """A part of the study that names files, with the arms that it was fitted to."""

    part: Component
    bandit: Bandit


class Inputs:
    """The files of some conditions, and the node attributes that those can use."""

    def __init__(self, conditions: Iterable[Condition]) -> None:
        self.attributes: set[str] = set()
        self.sources: set[Path] = set()  # where the parts read their code and their files
        self._readers: dict[Any, _Reader] = {}
        self._graphs: set[Graph] = set()
        self._of_users = ""  # the parameters of a user's classes, which may open any file there
        for condition in (each for each in conditions if not each.is_added_null):
            setting = condition.setting
            self.attributes |= condition.attributes
            if setting.network.kind in GIVEN_KINDS:
                self._graphs.add(setting.network.sample)
            for part in (setting.network, *setting.hooked):
                self.sources |= {file.path for file in part._input_files.values()}
                if file := getattr(inspect.getmodule(type(part)), "__file__", None):
                    self.sources.add(Path(file))
                if part._input_files:
                    key = type(part), repr(parameter_values(part)), *part._input_files.values()
                    self._readers.setdefault(key, _Reader(part, setting.bandit))
                elif not is_ours(type(part)):
                    self._of_users += repr(parameter_values(part))

    def kept(self, file: InputFile) -> InputFile | None:
        """Return a file as it is archived; None if nothing opens it, as when it is swept over."""
        kept, _, misread = self._trimmed
        require(
            file not in misread,
            f"{file.name} reads differently without the columns that the study does not use, "
            "and a result folder may not hold those. Remove them from the file, and give the "
            "command again",
        )
        is_opened = file.path.suffix == ".py" or repr(str(file.path)) in self._of_users
        return kept.get(file, file if is_opened else None)

    @property
    def private_notices(self) -> dict[str, str]:
        """Return the notices that may quote what is left out, each with its form for the copy."""
        about_attributes = (
            notice
            for graph in self._graphs  # one from Python has no file to read again
            for notice in graph.notices
            if any(f'"{name}"' in notice for name in graph.attributes.keys() - self.attributes)
        )
        return self._trimmed[1] | dict.fromkeys(about_attributes, "")

    @cached_property
    def _trimmed(self) -> tuple[dict[InputFile, InputFile], dict[str, str], set[InputFile]]:
        """Return each file's copy, the private notices, and files that no copy can stand for."""
        readers, trims = list(self._readers.values()), self._trims()
        kept = {file: file for each in readers for file in each.part._input_files.values()}
        private: dict[str, str] = {}
        misread = set(trims)
        for keeps_shape in (False, True):
            changed, misread = misread, set()
            for file in changed:
                data = trimmed(file.data, trims[file]._replace(keeps_shape=keeps_shape))
                kept[file] = replace(file, data=data)
            for reader in readers:
                files = set(reader.part._parsed_files.values())
                if not files & changed or all(kept[file] == file for file in files):
                    continue
                if twin := self._read_alike(reader, kept):
                    private |= _reworded(_notices(reader.part), _notices(twin))
                else:
                    misread |= files & trims.keys()
        return kept, private, misread

    def _trims(self) -> dict[InputFile, Trim]:
        """Return what any part uses of each file, unless a user's class may open it."""
        trims: dict[InputFile, Trim] = {}
        whole = set()
        for part, _ in self._readers.values():
            for name, file in part._input_files.items():
                if name not in part._parsed_files or repr(str(file.path)) in self._of_users:
                    whole.add(file)
                    continue
                used = part._used_parts().get(name)
                used = used and _with_attributes(used, self.attributes)
                trim = Trim(used, isinstance(part, Network) and name != "nodes")
                trims[file] = _both(trims[file], trim) if file in trims else trim
        return {file: trim for file, trim in trims.items() if file not in whole}

    def _read_alike(self, reader: _Reader, kept: dict[InputFile, InputFile]) -> Component | None:
        """Return the part as made from the copies, if it comes out the same."""
        part: Any = reader.part
        copies = {getattr(part, name): kept[file] for name, file in part._input_files.items()}
        try:
            with reading_instead(copies):
                twin = replace(part)
                twin = twin._for_bandit(reader.bandit) if isinstance(twin, Policy) else twin
                return twin if self._reading_of(twin) == self._reading_of(part) else None
        except InputError:
            return None

    def _reading_of(self, part: Component) -> str:
        """Return a fingerprint of what a part read from its files."""
        attributes = part.digests_of(self.attributes) if isinstance(part, Network) else ()
        return fingerprint(part._as_read(), attributes)


def _notices(part: Any) -> set[str]:
    """Return the notices that a network or a policy gives about its files."""
    return set(part.sample.notices if isinstance(part, Network) else part.notices())


def _reworded(of_file: set[str], of_copy: set[str]) -> dict[str, str]:
    """Return each notice that only the file gives, with the copy's form of it, or else ""."""
    return {x: "".join(get_close_matches(x, of_copy - of_file, n=1)) for x in of_file - of_copy}


def _both(one: Trim, other: Trim) -> Trim:
    """Return the trimming of a file that keeps what either of two readers uses."""
    if not (one.used and other.used):
        return Trim(None)
    columns = dict(one.used.columns)
    for sheet, more in other.used.columns.items():
        columns[sheet] = more | columns.get(sheet, frozenset())
    return Trim(
        replace(one.used, columns=columns, titles=one.used.titles & other.used.titles),
        one.is_graph or other.is_graph,
    )


def _with_attributes(used: UsedColumns, wanted: set[str]) -> UsedColumns:
    """Return what is used of a file, with the columns of these node attributes."""
    columns = dict(used.columns)
    for (sheet, column), name in used.attributes.items():
        if name in wanted:
            columns[sheet] |= {column}
    return replace(used, columns=columns)
