"""Reads a scenario and checks all of it before any work starts."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from socialbandits.core.input_files import HeldFile, read_file, read_if_there, reading_once
from socialbandits.errors import InputError, located, notify, require, unknown
from socialbandits.networks import Network
from socialbandits.readers.file_content import FileContent
from socialbandits.scenario.building import (
    PARTS,
    Saving,
    build,
    build_setting,
    with_defaults,
    with_paths,
)
from socialbandits.scenario.bundled import locate
from socialbandits.scenario.human_data import PAPER, fetch_recording
from socialbandits.scenario.keys import Table
from socialbandits.scenario.python_objects import as_data, as_saved
from socialbandits.scenario.study import (
    Condition,
    FigureStyle,
    Size,
    Study,
    checked_as_new,
    new_study,
)
from socialbandits.scenario.sweep import Sweep, expand, flatten, keys_of, without
from socialbandits.scenario.trust import guarding_code
from socialbandits.scenario.user_measures import load_measures, saved_measures
from socialbandits.world.modules import module_keys

_SIZE_KEYS = ("rounds", "runs", "seed")
_TOP_KEYS = ("title", *_SIZE_KEYS, "bandit", "condition", "sweep", "figure", "measures", "lead")
_CONDITION_KEYS = ("name", *PARTS, "traits", "group", "rounds", "baseline", "sweep")


def read_study(
    scenario: str | Path | Mapping[str, Any], *, trust_code: bool = False, **changes: Any
) -> Study:
    """Return the checked study of a scenario.

    `changes` may give rounds, runs, seed or a network table in place of the scenario's, and
    `human_data`, a folder with the paper's recordings.
    """
    if isinstance(scenario, Mapping):
        with guarding_code(Path(), trust_code):
            return checked_as_new(parse(as_data(scenario), "study", Path(), **changes))
    path = locate(scenario)
    with located(scenario), guarding_code(path, trust_code):
        return checked_as_new(
            parse(parse_toml(read_file(path).data), path.stem, path.parent, **changes)
        )


def parse_toml(data: bytes) -> Table:
    """Return the data in a scenario file's bytes, or raise `InputError` if they are not TOML."""
    content = FileContent(data)
    text = content.text
    notify(*(f"the scenario: {notice}" for notice in content.notices))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this is not valid TOML: {error}") from None


def parse(data: Mapping[str, Any], name: str, folder: Path, **changes: Any) -> Study:
    """Return the study of a scenario's data, whose paths are relative to `folder`.

    `changes` are as for `read_study`. They may also give `migrate`, a function that each
    condition's table passes through before it is built.
    """
    human_data, migrate = changes.pop("human_data", None), changes.pop("migrate", dict)

    def find(path: str) -> str:
        """Return the full path of a file that the scenario names."""
        if isinstance(path, HeldFile):
            return path
        if path.startswith(PAPER):
            return str(fetch_recording(path.removeprefix(PAPER), human_data))
        return str((folder / Path(path).expanduser()).resolve())

    def placed(saving: Saving) -> Table:
        """Return the resolved scenario as a result folder holds it."""

        def place(name: str) -> str:
            """Return the path by which the saved scenario names a file."""
            path = Path(name)
            return saving.place(files[path]) if path in files else path.name

        kept = _alone(points[saving.only], saving.only.label) if saving.only else table
        saved = as_saved(kept, saving.attributes)
        if "measures" in kept:
            saved["measures"] = saved_measures(table["measures"])
        return with_paths(saved, place)

    changes = {key: item for key, item in changes.items() if item is not None}
    notices: list[str] = []
    with reading_once() as files:
        table = _resolve(with_paths(data, find), name, changes)
        with_paths(table, _read_now)
        points = dict(_conditions(table, notices, migrate))
    style = FigureStyle.from_table(table.get("figure", {}))
    options = {"style": style, "notices": tuple(notices), "lead": _lead(table.get("lead", []))}
    return new_study(name, table["title"], list(points), placed, **options)


def _alone(point: Table, label: str) -> Table:
    """Return a scenario whose only condition is one point of another."""
    own = {key: value for key, value in point.items() if key not in (*_SIZE_KEYS, "baseline")}
    size = {key: point[key] for key in _SIZE_KEYS}
    return {"title": label, **size, "condition": [own | {"name": label}]}


def _lead(given: Any) -> tuple[str, ...]:
    """Return the names in the scenario's `lead`, once each, or raise `InputError`."""
    names = [given] if isinstance(given, str) else given
    require(
        isinstance(names, list) and all(isinstance(name, str) for name in names),
        f'lead is {given!r}; list the measures that the report opens on, as in ["gini", "merit"]',
    )
    return tuple(dict.fromkeys(names))


def _read_now(path: str) -> str:
    """Read a file and return its path, so that it is archived even if only user code opens it."""
    read_if_there(path)
    return path


def _conditions(
    table: Table, notices: list[str], migrate: Callable[[Table], Table]
) -> Iterator[tuple[Condition, Table]]:
    """Yield each condition and swept point of a resolved scenario, built and as its table."""
    shared = {key: table[key] for key in _SIZE_KEYS}
    networks: dict[str, Network] = {}  # a graph file is parsed once, however many points use it
    written = [shared | condition for condition in table["condition"]]
    measures = load_measures(table.get("measures", ()))
    for point, swept, listed in expand(written, table.get("sweep", {}), notices):
        values = "".join(f", {key} = {value}" for key, value in swept.items())
        with located(f'condition "{point["name"]}"{values}'):
            parts = migrate(point)
            network = parts.get("network", "alone")
            if repr(network) not in networks:
                networks[repr(network)] = build("network", network)
            setting = build_setting(parts, networks[repr(network)])
            size = Size(*(point[key] for key in _SIZE_KEYS))
            name, baseline = point["name"], point.get("baseline")
            built = Condition(
                name, setting, size, swept, baseline, measures=measures, listed=listed
            )
            yield built, point


def _resolve(table: Table, name: str, changes: Table) -> Table:
    """Return the scenario, checked, with every default and change written out."""
    _check_keys(table, _TOP_KEYS)
    title = table.get("title", name)
    require(isinstance(title, str), f"title is {title!r}; it should be text in quotes")
    size = Size(**{key: item for key, item in (table | changes).items() if key in _SIZE_KEYS})
    given = table.get("condition")
    require(
        _is_list_of_tables(given) and given,
        "there are no conditions; start each with [[condition]], in double brackets",
    )
    shared = {"bandit": table["bandit"]} if "bandit" in table else {}
    # What is replaced from outside is no longer swept.
    sweep, conditions = without(flatten(table.get("sweep", {})), changes), []
    for number, condition in enumerate(given or (), 1):
        require("name" in condition, f'condition {number} has no name; add name = "…"')
        with located(f'condition "{condition["name"]}"'):
            conditions.append(_resolve_condition(shared | condition, sweep, changes))
    names = [condition["name"] for condition in conditions]
    for each in names:
        require(names.count(each) == 1, f'two conditions are named "{each}"; rename one')
    if "network" in changes:
        require(
            any("network" in condition for condition in conditions),
            "no condition has a network for the graph to replace; add one to a condition",
        )
    extras = {"sweep": sweep} | {key: table.get(key) for key in ("figure", "measures", "lead")}
    resolved = {"title": title, **size.to_table(), "condition": conditions}
    return resolved | {key: value for key, value in extras.items() if value}


def _resolve_condition(condition: Table, sweep: Sweep, changes: Table) -> Table:
    """Return one condition's table, checked, with every default and change written out."""
    _check_keys(condition, (*_CONDITION_KEYS, *module_keys()))
    for key in ("name", "baseline"):
        text = condition.get(key, "text")
        require(isinstance(text, str) and text.strip(), f"{key} should be text in quotes")
    require(
        _is_list_of_tables(condition.get("group", [])),
        "start each group with [[condition.group]], in double brackets",
    )
    replaced = {key: changes[key] for key in ("rounds", "network") if key in changes}
    condition = condition | {key: item for key, item in replaced.items() if key in condition}
    resolved = {"name": condition["name"]} | condition
    if "sweep" in condition:
        resolved["sweep"] = without(flatten(condition["sweep"]), changes)
    swept = keys_of(sweep, resolved.get("sweep", {}))
    if "network" in condition and any(key.split(".")[0] == "observation" for key in swept):
        condition = {"observation": {}} | condition  # agents on a network have sight by default
    for key in PARTS:
        if key in condition:
            resolved[key] = with_defaults(key, condition[key], swept)
    if "group" in condition:
        resolved["group"] = [with_defaults("group", each, swept) for each in condition["group"]]
    return resolved


def _check_keys(table: Table, allowed: tuple[str, ...]) -> None:
    """Raise `InputError` at a key that is not allowed here, saying where it belongs."""
    for key in table:
        if key in allowed:
            continue
        if key in _TOP_KEYS:
            raise InputError(f'"{key}" belongs at the top of the file, before any [table]')
        if key in (*_CONDITION_KEYS, *module_keys()):
            raise InputError(f'"{key}" belongs in a [[condition]]')
        raise unknown("key", key, allowed)


def _is_list_of_tables(value: Any) -> bool:
    """Return whether the value is a list of dicts, as double brackets give in TOML."""
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
