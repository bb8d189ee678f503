"""`dudo explore`: write one web page for clicking through a solution."""

import argparse
import sys
from pathlib import Path

from dudo._cli.common import add_advice_arguments, add_game_arguments, against_from, game_from, progress_bar
from dudo._cli.source import SOURCE_HELP, add_title_argument, load_source
from dudo._errors import DudoError

_EFFORT_IN_ALL = 4.0  # that the spots of a duel from the tablebase share: more is closer play, and a longer wait


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Try: dudo explore --dice 5,5"
    add_game_arguments(parser, required=False)
    parser.add_argument(
        "--from", dest="source", metavar="PATH", help=f"{SOURCE_HELP} (default: the tablebase, or else solve)"
    )
    add_title_argument(parser)
    parser.add_argument("--out", default="explorer.html", metavar="FILE.html", help="default: %(default)s")
    parser.add_argument(
        "--spots", type=int, default=1000, metavar="N", help="the most spots to solve and keep (default: %(default)s)"
    )
    parser.add_argument("--seconds", type=float, metavar="S", help="stop solving spots after this long")
    add_advice_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from dudo._advice.advisor import Advisor
    from dudo._solve.limits import check_amount
    from dudo._storage.atomic import check_writable
    from dudo._storage.tablebase import covers
    from dudo._web.offline import write_explorer

    path = Path(args.out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise DudoError(f"end the page's name in .html, so that a browser opens it: not as in {args.out}")
    if args.spots < 1:
        raise DudoError(f"--spots must be 1 or more, not {args.spots}")
    seconds, source = check_amount("seconds", args.seconds), load_source(args)
    game = game_from(args, None if source is None else source.game)
    check_writable(path.parent)
    effort = _EFFORT_IN_ALL / args.spots if source is None and covers(game) and not args.risk else None
    advisor = Advisor(game, source, against_from(args), args.risk, effort, progress=sys.stderr.isatty())
    with progress_bar("Solving spots") as progress:
        holds = write_explorer(advisor, path, args.title, args.spots, seconds, effort, progress)
    print(f"Wrote {path} ({path.stat().st_size / 1e6:.2f} MB). Open it in a browser; it needs no network.\n{holds}")
    return 0
