"""`dudo serve`: a local web app for advice at the table, exploring, practice and review."""

import argparse
from importlib.util import find_spec

from dudo._cli.common import add_advice_arguments, add_game_arguments, game_from, note
from dudo._errors import DudoError

_USUAL_PLAYERS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="0.0.0.0 lets a phone on your network in; any host but the default needs the token that is printed",
    )
    parser.add_argument("--port", type=int, default=8765, metavar="N", help="default: %(default)s; 0 takes a free one")
    parser.add_argument("--new-token", action="store_true", help="replace the token, which shuts out the old address")
    add_game_arguments(parser, required=False)
    add_advice_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not all(map(find_spec, ("starlette", "uvicorn", "segno"))):
        raise DudoError('dudo serve needs the web extra: in a clone, run pip install ".[web]"')
    import segno

    from dudo._web.access import access_to, listen
    from dudo._web.server import build_app, page_settings, run_app
    from dudo._web.store import Store, data_folder

    against = args.against.split(",")
    args.dice = args.dice or (5,) * (len(against) if len(against) > 1 else _USUAL_PLAYERS)
    settings = page_settings(game_from(args), against, args.risk)
    with listen(args.host, args.port) as listener:
        store = Store(data_folder(), note)
        if args.new_token:
            store.new_token()
        address, port = listener.getsockname()[:2]
        access = access_to(args.host, address, port, store.token)
        app = build_app(access, settings, store)
        print(f"Open {' or '.join(access.links)}")
        if access.token:
            segno.make_qr(access.links[0]).terminal(compact=True)
        print(f"The evening is kept in {store.folder}. " * store.saved + "Ctrl-C stops the server.", flush=True)
        run_app(app, listener)
    return 0
