"""Prints host/python/calotype/options.pyi, from the options that the built module declares."""

import re

from calotype import _core, options

HEAD = """\
# Written by tools/write_python_stub.py from each describe(Options&). Do not edit.
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])

def text_of(value: Any, separator: str = ",") -> str: ...

@dataclass(frozen=True, kw_only=True)
class Options:
    def texts(self) -> dict[str, str]: ...
    @classmethod
    def documents(cls, target: _Documented) -> _Documented: ...
"""


def spelled(annotation: object) -> str:
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"typing\.|collections\.abc\.", "", text)


def stub() -> str:
    lines = [HEAD]
    for name in _core.describers:
        declarations = getattr(options, name).declarations
        lines += ["@dataclass(frozen=True, kw_only=True)", f"class {name}(Options):"]
        for one in declarations:
            lines.append(f"    {one.name}: {spelled(one.annotation())} = {one.default!r}")
            lines.append(f"    {f'{one.help} ({one.allowed})'!r}")
        lines += ["", f"class {name.replace('Options', 'Keywords')}(TypedDict, total=False):"]
        lines += [f"    {one.name}: {spelled(one.annotation())}" for one in declarations]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(stub(), end="")
