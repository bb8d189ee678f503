"""`dudo rules`: a rule set in plain words, or as a file to edit."""

import argparse
import shutil
import textwrap

from dudo._cli.common import print_json, print_lines
from dudo._errors import DudoError

_NARROWEST, _WIDEST = 30, 100  # columns: of the text alone, and of a whole line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To make house rules: dudo rules pacos --toml > house.toml, edit it, then use --rules house.toml"
    parser.add_argument("name", nargs="?", metavar="RULES", help="a preset or a TOML file (default: list the presets)")
    parser.add_argument("--rules", metavar="RULES", help="the same, as other commands spell it")
    parser.add_argument("--faces", type=int, default=6, metavar="N", help="faces on a die (default: 6)")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--toml", action="store_true", help="print a rules file that sets every field")
    form.add_argument("--json", action="store_true", help="print the fields and the explanation as JSON")


def run(args: argparse.Namespace) -> int:
    from dudo._game.explain import PRESETS_IN_BRIEF, explain_rules
    from dudo._game.rules import PRESETS, resolve_rules, rules_to_toml

    given = {name for name in (args.name, args.rules) if name is not None}
    if len(given) > 1:
        raise DudoError(f"name one rule set, not both {args.name} and {args.rules}")
    rules = resolve_rules(next(iter(given), "dudo"))
    sections = explain_rules(rules, args.faces)

    if args.toml:
        print(rules_to_toml(rules), end="")
    elif args.json:
        print_json({"name": rules.name, "rules": rules.to_dict(), "explanation": dict(sections)})
    else:
        _print_sections(f"The {rules.name} rules", sections)
        if not given:
            print()
            presets = [(name, PRESETS_IN_BRIEF[name]) for name in PRESETS]
            _print_sections("Presets (`dudo rules NAME` explains one)", presets)
    return 0


def _print_sections(title: str, sections: list[tuple[str, str]]) -> None:
    indent = max(len(heading) for heading, _ in sections) + 4
    width = max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST) - indent)
    print(title, end="\n\n")
    print_lines([(f"  {heading}", textwrap.fill(text, width)) for heading, text in sections])
