"""Write api.md from the public names' docstrings, and commands.md from the commands' options: `make api`."""

from __future__ import annotations

import argparse
import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import griffe

import dudo
from dudo._cli.main import COMMANDS

DOCS = Path(__file__).parent

# The package makes every other class, so their constructors are not shown.
BUILT_BY_USERS = {"Advisor", "Agent", "Algorithm", "Curve", "Game", "Referee", "Rules", "Solver", "Style", "Table"}

API_HEAD = """\
# API reference

`make api` writes this page from the docstrings. The [tutorial](tutorial.md) shows the names in use, and explains the
words. Anything that starts with an underscore may change. Bad input raises `dudo.DudoError`, a `ValueError`.
"""

COMMANDS_HEAD = """\
# Command reference

`make api` writes this page from what `dudo COMMAND --help` prints. `python -m dudo` is the same program.
[Files and output](files.md) has the formats and the exit statuses.
"""


def pages() -> dict[Path, str]:
    return {DOCS / "api.md": api_page(), DOCS / "commands.md": commands_page()}


def commands_page() -> str:
    index = _table(("command", "what it does"), [(f"[`{name}`](#dudo-{name})", job) for name, job in COMMANDS.items()])
    parts = [COMMANDS_HEAD.strip(), index]
    for name in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"dudo._cli.{name}").add_arguments(parser)
        options = [_option(action) for action in parser._actions if action.help != argparse.SUPPRESS]
        about = [parser.description, *(group.description for group in parser._action_groups), parser.epilog]
        parts += [f"## dudo {name}", _table(("option", "meaning"), options), *filter(None, about)]
    return "\n\n".join(parts) + "\n"


def _option(action: argparse.Action) -> tuple[str, str]:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    values = [] if action.nargs == 0 else [f"[{value}]" if action.nargs in ("?", "*") else value]
    return f"`{' '.join([*action.option_strings, *values])}`", (action.help or "") % vars(action)


def api_page() -> str:
    package = griffe.load("dudo", search_paths=[DOCS.parent / "solver"], allow_inspection=False)
    public = {
        f"{module.__name__}.{name}": package[f"{module.__name__}.{name}".removeprefix("dudo.")]
        for module in (dudo, dudo.openspiel)
        for name in sorted(module.__all__)
    }
    index, body = [], []
    for title, kind in (("Functions", griffe.Kind.FUNCTION), ("Classes", griffe.Kind.CLASS)):
        chosen = {name: thing for name, thing in public.items() if thing.kind is kind}
        links = (
            f"[`{name.removeprefix('dudo.')}`](#{name.replace('.', '').lower()}{_twin(name, public)})"
            for name in chosen
        )
        index.append(f"{title}: {', '.join(links)}.")
        body += [f"## {title}", *(part for name, thing in chosen.items() for part in _entry(name, thing))]
    return "\n\n".join([API_HEAD.strip(), *index, *body]) + "\n"


def _twin(name: str, names: Iterable[str]) -> str:
    """Anchors ignore case, so a class that shares a function's name gets a number."""
    return "-1" if name != name.lower() and name.lower() in names else ""


def _entry(name: str, thing: griffe.Alias) -> Iterator[str]:
    yield f"### {name}"
    if thing.is_function:
        yield _signature(name, thing)
        yield from _describe(thing)
        return
    members = thing.all_members
    if thing.name in BUILT_BY_USERS:
        yield _signature(name, members["__init__"], returns=False)
    yield from _describe(thing)
    if thing.name in BUILT_BY_USERS:
        yield from _describe(members["__init__"])
    public = [member for member in members.values() if not member.name.startswith("_")]
    if attributes := _attributes(thing, [member for member in public if member.is_attribute]):
        yield _table(("attribute", "type", "meaning"), attributes)
    for method in (member for member in public if member.is_function):
        yield f"#### {thing.name}.{method.name}"
        yield _signature(method.name, method)
        yield from _describe(method)


def _signature(name: str, function: griffe.Alias, returns: bool = True) -> str:
    stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    parts: list[str] = []
    for parameter in function.parameters:
        if parameter.name in ("self", "cls") or parameter.name.startswith("_"):
            continue
        if parameter.kind is griffe.ParameterKind.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        default = "" if parameter.default is None or parameter.kind in stars else f" = {_value(parameter.default)}"
        parts.append(f"{stars.get(parameter.kind, '')}{parameter.name}: {parameter.annotation}{default}")
    result = f" -> {function.returns}" if returns else ""
    text = f"{name}({', '.join(parts)}){result}"
    if len(text) > 100:
        text = f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"
    return f"```text\n{text}\n```"


def _value(default: object) -> object:
    """A default that is a named constant, as its value."""
    is_constant = isinstance(default, griffe.ExprName) and default.canonical_path.startswith("dudo.")
    return repr(pkgutil.resolve_name(default.canonical_path)) if is_constant else default


def _sections(thing: griffe.Alias) -> list[griffe.DocstringSection]:
    return thing.docstring.parse("google", warnings=False, returns_multiple_items=False) if thing.docstring else []


def _describe(thing: griffe.Alias) -> Iterator[str]:
    """A docstring as Markdown, apart from its attributes."""
    for section in _sections(thing):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters" | "other parameters":
                yield _table(("argument", "meaning"), [(f"`{item.name}`", item.description) for item in section.value])
            case "returns" | "yields":
                yield f"**{section.kind.value.capitalize()}:** " + " ".join(item.description for item in section.value)
            case "raises":
                yield from (f"**Raises** `{item.annotation}`: {item.description}" for item in section.value)
            case "attributes":
                pass
            case other:
                raise ValueError(f"the docstring of {thing.path} has a kind of section that is not shown: {other}")


def _attributes(cls: griffe.Alias, members: list[griffe.Alias]) -> list[tuple[str, str, str]]:
    """Fields and properties, each with its own docstring or its line under the class's `Attributes:`."""
    listed = [item for section in _sections(cls) if section.kind.value == "attributes" for item in section.value]
    meanings = {member.name: _comment(member) for member in members if _comment(member)}
    meanings |= {item.name: item.description for item in listed}
    meanings |= {member.name: member.docstring.value for member in members if member.docstring}
    types = {member.name: member.annotation for member in members}
    arguments = {
        item.name for section in _sections(cls) if section.kind.value == "parameters" for item in section.value
    }
    names = [name for name in types | meanings if name in meanings or name not in arguments]
    return [(f"`{name}`", f"`{types[name]}`" if types.get(name) else "", meanings.get(name, "")) for name in names]


def _comment(field: griffe.Alias) -> str:
    """What follows a field on its line."""
    return field.source.partition("  # ")[2] if field.lineno == field.endlineno else ""


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    def line(cells: tuple[str, ...]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
