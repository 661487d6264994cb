"""The base of every part of a study: a frozen dataclass that checks its own fields."""

import dataclasses
import re
import typing
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from annotated_types import Ge, Gt, Le

from socialbandits.core.input_files import InputFile, UsedColumns, read_if_there, reading_once
from socialbandits.core.introspection import is_ours, users_members
from socialbandits.errors import InputError, require, unknown

Probability = Annotated[float, Ge(0), Le(1)]
Positive = Annotated[float, Gt(0)]
Shape = Annotated[Positive, Ge(1e-280)]  # of a Beta draw, whose logarithm is divided by it
Mean = Annotated[float, Ge(-1e100), Le(1e100)]  # its square must not overflow
Spread = Annotated[float, Ge(0), Le(1e100)]
Count = Annotated[int, Ge(1)]
Whole = Annotated[int, Ge(0)]

_kinds: dict[str, dict[str, Any]] = {}


class Component:
    """A part of a study, such as a policy or a network, whose fields are checked when it is made.

    Fields are validated by their annotations, from Python and from a scenario alike. A class of
    this package that sets `kind` is known to scenarios by that name.
    """

    role: ClassVar[str] = ""
    kind: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if not is_ours(cls):
            cls.kind = vars(cls).get("kind", cls.__name__)
        elif "kind" in vars(cls):
            _kinds.setdefault(cls.role, {})[cls.kind] = cls

    def __post_init__(self) -> None:
        """Validate every field, read the files that they name, and then call `validate`."""
        self._check_fields(self.parameters())
        with reading_once():
            _ = self._input_files  # read now, and so from the same bytes as `validate` gets
            self.validate()

    def _check_fields(self, fields: list[dataclasses.Field]) -> None:
        """Replace each field's value by its validated form, or raise `InputError`."""
        owner: Any = type(self)
        for field in fields:
            _check_not_hidden(self, field)
            value = _plain(getattr(self, field.name))
            if part := field.metadata.get("part"):
                value = _as_parts(part, value)
            elif adapter := _adapter(owner, field.name):
                value = _validated(adapter, value, self.key(field.name))
            object.__setattr__(self, field.name, value)

    @cached_property
    def _input_files(self) -> dict[str, InputFile]:
        """Return the files that its parameters name, as they were when it was made."""
        files = {}
        for field in self.parameters():
            path = getattr(self, field.name)
            names_a_file = field.name == "path" or "file" in field.metadata
            if names_a_file and isinstance(path, str) and (file := read_if_there(path)):
                files[field.name] = file
        return files

    @cached_property
    def _parsed_files(self) -> dict[str, InputFile]:
        """Return those of its files that only this package's readers open."""
        ours = next(base for base in type(self).__mro__ if is_ours(base))
        names = self._input_files.keys() & getattr(ours, "__dataclass_fields__", ())
        # A user's own __init__ may take other arguments, so it could not be made again.
        if not names or (texts := _users_texts(type(self))) is None or "__init__" in texts:
            return {}
        return {name: self._input_files[name] for name in sorted(names - texts)}

    def _as_read(self) -> Any:
        """Return all that the component took from its files: by default its derived fields."""
        fields: Any = dataclasses.fields(self)  # type: ignore[arg-type]
        return {x.name: getattr(self, x.name) for x in fields if not (x.init or x.name[0] == "_")}

    def _used_parts(self) -> dict[str, UsedColumns]:
        """Return what was read of each table that it names, by the parameter that names it."""
        return {}

    def validate(self) -> None:
        """Raise `InputError` if the fields do not fit together."""

    @classmethod
    def key(cls, name: str) -> str:
        """Return a field's name as a scenario writes it, such as `network.agents`."""
        return f"{cls.role}.{name}" if cls.role else name

    @classmethod
    def parameters(cls) -> list[dataclasses.Field]:
        """Return the dataclass fields that the constructor takes."""
        fields: Any = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
        return [field for field in fields if field.init]

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        """Return the built-in classes of this role, by the name that scenarios use."""
        return _kinds.get(cls.role, {})

    @classmethod
    def of_kind(cls, kind: object) -> type[Self]:
        """Return the built-in class of that name, or raise `InputError` with the choices."""
        if not isinstance(kind, str) or kind not in cls.kinds():
            raise unknown(cls.role, kind, cls.kinds())
        return cls.kinds()[kind]

    @classmethod
    def check_keys(cls, table: Mapping[str, Any]) -> None:
        """Raise `InputError` if the table has a key that is not a parameter."""
        names = [field.name for field in cls.parameters()]
        for name in table:
            if name not in names:
                raise unknown(f"{cls.kind or cls.role} key".strip(), name, names)

    @classmethod
    def from_table(cls, table: Any) -> Self:
        """Return the component that a scenario's table describes.

        Args:
            table: The value of each parameter, by name.

        Returns:
            The component, with defaults for the parameters that are left out.

        Raises:
            InputError: If a key is unknown or missing, or a value is wrong.
        """
        require(isinstance(table, Mapping), f"{cls.role} is {table!r}; it should be a table")
        cls.check_keys(table)
        for field in cls.parameters():
            has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
            require(has_default or field.name in table, f"{cls.key(field.name)} is missing")
        return cls(**table)

    def to_table(self) -> dict[str, Any]:
        """Return the component as a scenario file gives it.

        Returns:
            Its `kind`, and each parameter that is set, defaults included.
        """
        fields = parameter_values(self)
        table = {key: _tabled(value) for key, value in fields.items() if _is_set(value)}
        kind = self.kind if is_ours(type(self)) else f"python:{self.kind}"
        return {"kind": kind} | table if kind else table

    def _with(self, **changes: Any) -> Self:
        """Return a copy with some parameters changed."""
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]

    def _input_for(self, argument: str) -> str:
        """Return the name of the input that an argument of its hooks asks for."""
        return argument

    def other_attributes(self) -> dict[str, Any]:
        """Return what is set on the object besides its parameters, as by a plain `__init__`."""
        owner: Any = type(self)
        known = {field.name for field in self.parameters()}
        found = dict(vars(self))
        if isinstance(state := object.__getstate__(self), tuple):  # it has __slots__
            found |= state[1]
        if is_ours(owner):  # ours derive these from their parameters
            known |= {*getattr(owner, "__dataclass_fields__", ())}
            known |= {name for name in found if name.startswith("_")}
        return {
            name: value
            for name, value in sorted(found.items())
            if name not in known and not isinstance(getattr(owner, name, None), cached_property)
        }

    def content(self) -> Any:
        """Return all that decides the component's behaviour.

        A file counts by what was read from it, so a copy without its unused parts counts the same.
        One that a user's code may open counts whole.
        """
        fields = parameter_values(self)
        unused = {x.name for x in self.parameters() if "optional" in x.metadata}
        content = {k: _content(v) for k, v in fields.items() if v is not None or k not in unused}
        content |= {name: file.digest for name, file in self._input_files.items()}
        others = self.other_attributes()
        if self._parsed_files and (read := self._as_read()):
            content |= dict.fromkeys(self._parsed_files, read)
            named = _users_texts(type(self)) or ()  # the rest are our reader's, and may quote it
            others = {k: v for k, v in others.items() if not k.startswith("_") or k in named}
        return type(self), content, others


def _users_texts(owner: type) -> set[str] | None:
    """Return the names and strings in a user's part of a class; None if some cannot be seen."""
    from socialbandits.core.fingerprints import texts_in  # NumPy would slow `--help`

    texts, is_whole = texts_in(users_members(owner))
    return texts if is_whole else None


def parameter_values(component: Component) -> dict[str, Any]:
    """Return the value of each of the component's parameters, by name."""
    return {field.name: getattr(component, field.name) for field in component.parameters()}


def implied(*unless: str, when: tuple[str, str] | None = None) -> Any:
    """Return a field whose default is worked out later, `unless` another key stands in for it.

    With `when`, it has a meaning only while that key has that value.
    """
    return dataclasses.field(default=None, metadata={"unless": unless, "when": when})


def optional(**metadata: Any) -> Any:
    """Return a keyword field that is no part of a fingerprint while it is None."""
    return dataclasses.field(default=None, kw_only=True, metadata={"optional": True, **metadata})


def file_name() -> Any:
    """Return a field that may name an input file, as any field called `path` does."""
    return dataclasses.field(default=None, metadata={"file": True})


def _check_not_hidden(component: Component, field: dataclasses.Field) -> None:
    """Raise `InputError` if a subclass's plain `c = 5` would lose to its parent's default."""
    owner = type(component)
    stated = getattr(owner, field.name, field.default)
    if is_ours(owner) or stated is field.default or hasattr(stated, "__get__"):
        return
    require(
        getattr(component, field.name) is not field.default or stated == field.default,
        f"{owner.__name__} sets {field.name} = {stated!r}, but the default of its parent wins; "
        f"mark the class @dataclass(frozen=True), and give {field.name} a type",
    )


def _content(value: Any) -> Any:
    """Return the value with each component in it replaced by its `content`."""
    if type(value) is tuple and value and isinstance(value[0], Component):
        return tuple(map(_content, value))
    return value.content() if isinstance(value, Component) else value


def _is_set(value: Any) -> bool:
    """Return whether the value is neither None nor an empty tuple."""
    return value is not None and not (isinstance(value, tuple) and not value)


def _plain(value: Any) -> Any:
    """Return the value with paths as text, NumPy values as Python's, and collections as tuples."""
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "_fields"):  # a named tuple would lose its names
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple | range | set) else value


def _tabled(value: Any) -> Any:
    """Return the value as a scenario holds it: components as tables, and tuples as lists."""
    if isinstance(value, Component):
        return value.to_table()
    return [_tabled(item) for item in value] if isinstance(value, tuple) else value


def _as_parts(part: type[Component], value: Any) -> Any:
    """Return the value with each table in it built into a component of the class `part`."""
    if isinstance(value, tuple):
        return tuple(_as_parts(part, item) for item in value)
    return value if value is None or isinstance(value, part) else part.from_table(value)


# pydantic's own dataclasses would leave a user's plain @dataclass subclass unchecked, and would
# import pydantic with every component.
@cache
def _adapter(owner: Any, name: str) -> Any:
    """Return pydantic's validator for a field, or None if its annotation cannot be resolved."""
    from pydantic import ConfigDict, TypeAdapter

    try:
        annotation = typing.get_type_hints(owner, include_extras=True)[name]
    except NameError:  # a user's annotation that only a type checker can resolve
        return None
    config = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(tuple[annotation], config=config)  # type: ignore[valid-type]


def _validated(adapter: Any, value: Any, key: str) -> Any:
    """Return the validated value, or raise `InputError` that says what `key` should be."""
    from pydantic import ValidationError

    try:
        return adapter.validate_python((value,))[0]
    except ValidationError as error:
        problems = error.errors()
        deepest = max(len(problem["loc"]) for problem in problems)
        problems = [problem for problem in problems if len(problem["loc"]) == deepest]
        wanted = " or ".join(
            dict.fromkeys(problem["msg"].removeprefix("Input should be ") for problem in problems)
        )
        wanted = wanted.replace("a valid tuple", "a list").replace("a valid dictionary", "a table")
        wanted = re.sub(r"[\d.]{20,}", lambda number: f"{float(number[0]):g}", wanted)
        found = problems[0]["input"]
        verb = "is" if found is value else "holds"
        if problems[0]["type"] in ("missing", "too_long"):
            wanted = "of another length"
        raise InputError(f"{key} {verb} {_tabled(found)!r}; it should be {wanted}") from None
