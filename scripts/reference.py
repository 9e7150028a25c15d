"""Prints docs/python-reference.md, from the docstrings of the installed package."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

MODULES = ["", ".arena", ".data", ".env", ".mcts", ".onnx", ".pdn", ".svg", ".tables"]
HEAD = """# Python reference

This page is made from the docstrings, by `python scripts/reference.py > docs/python-reference.md`.
[Writing your own AI](python.md) and [Learning](learning.md) show these names at work. The package
has type hints, so an editor shows the types too."""


def call(name: str, function: Any) -> str:
    """How a function is called, without its types."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return name
    kept = [p for p in signature.parameters.values() if p.name not in ("self", "cls")]
    bare = [parameter.replace(annotation=parameter.empty) for parameter in kept]
    return name + re.sub(r"<[^>]*>+", "...", str(inspect.Signature(bare)))


def prose(documented: object) -> str:
    """A docstring as Markdown."""
    text = re.sub(r"(?m)(^>>> .*(\n.+)*)", r"```pycon\n\1\n```", inspect.getdoc(documented) or "")
    return text.replace("::\n", ":\n")


def members(cls: type[object], listed: set[object]) -> Iterator[str]:
    """A line for each documented member that no class further up the page has handed down."""
    inherited = {name for base in cls.__mro__ if base in listed for name in dir(base)}
    own = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)}
    for name in sorted(own - inherited):
        member = getattr(cls, name, None)
        is_described = callable(member) or inspect.isdatadescriptor(member)
        text = prose(member) if is_described and not name.startswith("_") else ""
        if text and not text.startswith("Alias for field"):
            heading = call(name, member) if callable(member) else name
            yield f"- `{heading}`: " + re.sub(r"\n(?=.)", "\n  ", text)


def is_ours(defined: object) -> bool:
    return getattr(defined, "__module__", "").startswith("draughts")


def sections() -> Iterator[str]:
    yield HEAD
    listed: set[object] = set()
    for module in (import_module(f"draughts{name}") for name in MODULES):
        yield f"## `{module.__name__}`\n\n{prose(module)}"
        named = [(name, getattr(module, name)) for name in module.__all__]
        # A base class comes before those that inherit its members.
        for name, found in sorted(named, key=lambda item: not item[0].startswith("Base")):
            if inspect.isroutine(found):
                yield f"### `{call(name, found)}`\n\n{prose(found)}"
            elif inspect.isclass(found) and found not in listed:
                is_made = is_ours(found.__init__) or issubclass(found, tuple) or name == "BaseBoard"
                yield f"### `{call(name, found) if is_made else name}`\n\n{prose(found)}"
                if lines := "\n".join(members(found, listed)):
                    yield lines
                listed.add(found)


if __name__ == "__main__":
    print("\n\n".join(sections()))
