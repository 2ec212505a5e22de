"""Read-only result types. They stand in for dataclasses, whose import would slow every hook."""

from __future__ import annotations

from typing import Any, ClassVar, Self, dataclass_transform

Json = dict[str, Any]


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are declared as annotations and given by keyword, so adding one breaks no caller."""

    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        inherited = [name for base in cls.__bases__ if issubclass(base, Record) for name in base._fields]
        cls._fields = tuple(dict.fromkeys([*inherited, *cls.__annotations__]))

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)
        unknown = values.keys() - self._fields
        if not unknown and len(values) == len(self._fields):
            return
        missing = [name for name in self._fields if not hasattr(self, name)]
        if unknown or missing:
            raise TypeError(f"{type(self).__name__}: unknown fields {sorted(unknown)}, missing {missing}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.fields().items())
        return f"{type(self).__name__}({fields})"

    def fields(self) -> Json:
        return {name: getattr(self, name) for name in self._fields}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.fields() | changes)

    def to_dict(self) -> Json:
        """The record as `--json` prints it. A field such as `from_` loses its underscore."""
        return {name.rstrip("_"): plain(value) for name, value in self.fields().items()}


def plain(value: Any) -> Any:
    """`value` with every record in it turned into JSON types."""
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value
