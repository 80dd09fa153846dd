"""Python source that rebuilds a widget."""

import sys
from collections.abc import Mapping
from pprint import pformat

_LINE_LENGTH = 88


class Source(str):
    """Code that shows without quotes as a cell's value, ready to copy."""

    def __repr__(self) -> str:
        return str(self)


def variable_for(value: object, usual_name: str) -> str:
    """The notebook's own name for this object, or else the usual one."""
    variables = dict(vars(sys.modules["__main__"]))
    names = [name for name, held in variables.items() if held is value and name[0] != "_"]
    return names[0] if names and usual_name not in names else usual_name


def call(function: str, arguments: list[str], keywords: Mapping[str, object]) -> Source:
    """A call whose `arguments` are source already and whose `keywords` become literals."""
    parts = arguments + [f"{name}={value!r}" for name, value in keywords.items()]
    line = f"{function}({', '.join(parts)})"
    if len(line) <= _LINE_LENGTH:
        return Source(line)
    parts = list(arguments)
    for name, value in keywords.items():
        indent = " " * (len(name) + 5)
        literal = pformat(value, width=_LINE_LENGTH - len(indent), compact=True, sort_dicts=False)
        parts.append(f"{name}=" + literal.replace("\n", "\n" + indent))
    return Source(f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")")
