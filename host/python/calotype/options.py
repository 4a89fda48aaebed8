"""Each pipeline's options, as a frozen dataclass that is made from the library's declarations."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from . import _core

_Documented = TypeVar("_Documented", bound=Callable[..., Any])


class Declaration(NamedTuple):
    name: str
    default: Any
    allowed: str
    help: str

    def annotation(self) -> Any:
        kind: Any = str | Sequence[str | float]
        if isinstance(self.default, bool):
            kind = bool
        elif self.allowed.startswith("one of "):
            kind = Literal[tuple(self.allowed.removeprefix("one of ").split(", "))]
        elif not isinstance(self.default, str):
            kind = int if self.allowed.startswith("a whole number") else float
        return kind | None if self.default is None else kind

    def documentation(self) -> str:
        return f"{self.name} : {self.allowed}, default {self.default!r}\n    {self.help}"


def text_of(value: Any, separator: str = ",") -> str:
    """As the command line would take it: a list has commas, and a list within it colons."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable):
        return separator.join(text_of(item, ":") for item in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


class Options:
    """The base of every pipeline's options. Making one checks each value's range."""

    declarations: tuple[Declaration, ...]

    def __post_init__(self) -> None:
        # Each value becomes what the library read, so equal options compare and hash alike.
        for name, value, _, _ in _core.describers[type(self).__name__](self.texts()):
            object.__setattr__(self, name, value)

    def texts(self) -> dict[str, str]:
        """The values that are not the defaults, for which None stands too."""
        return {
            name: text_of(value)
            for name, default, _, _ in self.declarations
            if (value := getattr(self, name)) is not default
            and value is not None
            and (type(value) is not type(default) or value != default)
        }

    @classmethod
    def documentation(cls) -> str:
        entries = "\n".join(option.documentation() for option in cls.declarations)
        return f"Options\n-------\n{entries}"

    @classmethod
    def documents(cls, target: _Documented) -> _Documented:
        """Spells out the `**keywords` of a function or a class in its signature and docstring."""
        function = target.__init__ if isinstance(target, type) else target  # type: ignore[misc]
        signature = inspect.signature(function)
        own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        keywords = inspect.signature(cls).parameters.values()
        del function.__annotations__["keywords"]  # Its type exists only in the stub.
        function.__signature__ = signature.replace(parameters=[*own, *keywords])
        target.__doc__ = f"{inspect.cleandoc(target.__doc__ or '')}\n\n{cls.documentation()}"
        return target


def _make_class(name: str) -> type[Options]:
    declarations = tuple(Declaration(*row) for row in _core.describers[name]({}))
    made = dataclasses.make_dataclass(
        name,
        [(one.name, one.annotation(), one.default) for one in declarations],
        bases=(Options,),
        namespace={"declarations": declarations},
        frozen=True,
        kw_only=True,
    )
    assert issubclass(made, Options)
    made.__module__ = __name__
    made.__doc__ = made.documentation()
    return made


globals().update({name: _make_class(name) for name in _core.describers})
