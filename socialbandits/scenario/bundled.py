"""The scenarios that come with the package."""

import tomllib
from pathlib import Path

from socialbandits.errors import InputError, require, unknown

_PACKAGE = Path(__file__).parent.parent


def bundled() -> dict[str, Path]:
    """Return the path of each scenario that comes with the package, by name."""
    # A wheel holds them inside the package; a checkout holds them beside it.
    inside = _PACKAGE / "scenarios"
    folder = inside if inside.is_dir() else _PACKAGE.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def title_of(path: Path) -> str:
    """Return the title of a bundled scenario's file."""
    return tomllib.loads(path.read_text(encoding="utf-8"))["title"]


def locate(scenario: str | Path) -> Path:
    """Return the scenario file of that path, or else the bundled one of that name."""
    path = Path(scenario)
    if path.is_file():
        return path
    if str(scenario) in bundled():
        return bundled()[str(scenario)]
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a scenario file, such as {path}/scenario.toml")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: no such file; `socialbandits new {path}` starts one")
    raise unknown("scenario", scenario, bundled())


def start_scenario(file: Path, like: str | None) -> None:
    """Create `file` as a copy of the scenario `like`, or else of the commented template.

    A bundled scenario's data is copied beside it.
    """
    source = locate(like) if like else Path(__file__).with_name("template.toml")
    text = source.read_text(encoding="utf-8").replace("run FILE", f"run {file.name}")
    beside = source.parent.glob("*.csv") if source in bundled().values() else ()
    data = {file.with_name(x.name): x.read_bytes() for x in beside if f'"{x.name}"' in text}
    for path, content in data.items():
        is_free = not path.exists() or (path.is_file() and path.read_bytes() == content)
        require(is_free, f"the scenario needs its own {path}; move yours, or use another folder")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as created:
            created.write(text)
        for path, content in data.items():
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot create {file} ({error.strerror}); choose another name") from None
