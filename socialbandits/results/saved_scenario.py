"""A result folder's copy of its scenario and input files, from which its runs play again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from socialbandits.core.folder_paths import (
    SCENARIO,
    is_archived,
    is_as_archived,
    place_of,
    without_folders,
)
from socialbandits.core.input_files import InputFile, reading_once
from socialbandits.errors import located, notify, require
from socialbandits.migrations.rules import as_it_was_built, as_it_was_played, with_rewards_to_sweep
from socialbandits.migrations.sweeps import condition_of_format_1
from socialbandits.results.claims import Work
from socialbandits.results.inputs import Inputs
from socialbandits.results.manifest import Manifest, digest_of
from socialbandits.scenario.building import Saving
from socialbandits.scenario.keys import Table
from socialbandits.scenario.parse import parse, parse_toml
from socialbandits.scenario.study import Condition, Study
from socialbandits.scenario.trust import guarding_code


def work_with_scenario(study: Study, plan: dict[str, int], names: Sequence[str]) -> Work:
    """Return a study's work, with the resolved scenario and what is kept of each file it names."""
    inputs, files, sources = Inputs(study.written), {}, set()

    def place(file: InputFile) -> str:
        sources.add(file.path)
        if (kept := inputs.kept(file)) is None:
            return file.name
        files[place_of(kept)] = kept.data
        return place_of(kept)

    table = _without_places(study.table(Saving(place, inputs.attributes)))
    contents = {SCENARIO: tomli_w.dumps(table).encode(), **files}
    return Work(plan, names, contents, sources, inputs.private_notices)


def _without_places(value: Any, is_from_python: bool = False) -> Any:
    """Cut the folders from paths in parts that were defined in Python, which nothing rebuilds."""
    if isinstance(value, dict):
        is_from_python |= str(value.get("kind")).startswith("python:")
        return {name: _without_places(each, is_from_python) for name, each in value.items()}
    if isinstance(value, list) and (is_from_python or (value and isinstance(value[0], dict))):
        return [_without_places(each, is_from_python) for each in value]
    return without_folders(value) if is_from_python and isinstance(value, str) else value


class SavedScenario:
    """A folder's scenario. It is read on loading, since another may later be written over it."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self._manifest = folder.resolve(), manifest
        path = self.folder / SCENARIO
        self._data = path.read_bytes() if path.is_file() else b""

    def condition(self, point: int, trust_code: bool) -> Condition:
        """Rebuild a condition, which runs the scenario's code if that is allowed."""
        scenario = self.folder / SCENARIO
        guard = guarding_code(scenario, trust_code, is_stored=True)
        with located(scenario), guard, reading_once() as files:
            require(self._data, "no such file, so no run can be played again")
            table = with_rewards_to_sweep(parse_toml(self._data))
            table.pop("measures", None)  # a run plays the same without them
            is_old = self._manifest["format_version"] == 1
            found = (
                condition_of_format_1(table, point, self._manifest, self._nth)
                if is_old
                else self._nth(table, point)
            )
        changed = [
            path
            for path, file in files.items()
            if is_archived(path) and not is_as_archived(path, file.digest)
        ]
        if not is_old and self._manifest["sha256"].get(SCENARIO) != digest_of(self._data):
            changed.append(scenario)
        notify(*(f"{path} has been edited since the study ran" for path in changed))
        return as_it_was_played(found, self._manifest)

    def _nth(self, table: Table, point: int) -> Condition:
        """Return one condition of a scenario, with its files read as its version read them."""
        migrate = partial(as_it_was_built, manifest=self._manifest)
        conditions = parse(table, "study", self.folder, migrate=migrate).conditions
        require(point < len(conditions), "it has changed since it was run")
        return conditions[point]
