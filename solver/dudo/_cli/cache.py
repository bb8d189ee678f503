"""`dudo cache`: list or clear what `dudo advise` has solved and kept."""

import argparse
from pathlib import Path
from typing import Any

from dudo._cli.common import print_json
from dudo._errors import DudoError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "clear"), default="list", help="default: list")
    parser.add_argument("--clear", action="store_true", help="the same as `clear`")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = "Set DUDO_CACHE_DIR to use another folder."


def run(args: argparse.Namespace) -> int:
    from dudo._storage import cache

    folder = cache.cache_folder()
    if args.clear or args.action == "clear":
        files, size = cache.clear()
        if args.json:
            print_json({"folder": folder, "removed": files, "bytes": size})
        else:
            print(f"Cleared {folder}. Files removed: {files} ({_megabytes(size)}).")
        return 0

    rounds = [_describe(path, size) for path, size in cache.entries(cache.ROUNDS)]
    spots = [size for _, size in cache.entries(cache.SPOTS)]
    if args.json:
        listed = {"rounds": rounds, "spots": {"count": len(spots), "bytes": sum(spots)}}
        print_json({"folder": folder, "most_bytes": cache.MOST_BYTES, **listed})
        return 0
    print(f"Cache folder: {folder} (up to {cache.MOST_BYTES / 1e6:g} MB; the oldest entries go first)")
    for entry in rounds:
        print(f"  {_summary(entry)}, {_megabytes(entry['bytes'])}  {entry['file'].relative_to(folder)}")
    if spots:
        print(f"  re-solved spots: {len(spots)}, {_megabytes(sum(spots))}")
    print("`dudo cache clear` empties it." if rounds or spots else "It is empty.")
    return 0


def _describe(path: Path, size: int) -> dict[str, Any]:
    from dudo._storage.loading import load_solution

    try:
        solution = load_solution(path)
    except DudoError:
        return {"file": path, "bytes": size, "damaged": True}
    game = solution.game
    described = {"dice": game.dice, "rules": game.rules.name, "faces": game.faces, "palifico": game.palifico}
    return {"file": path, "bytes": size, "damaged": False, **described, "exploitability": solution.exploitability}


def _summary(entry: dict[str, Any]) -> str:
    if entry["damaged"]:
        return "damaged (solved again when needed)"
    return (
        f"dice {','.join(map(str, entry['dice']))}, {entry['rules']}{' (palifico)' if entry['palifico'] else ''}, "
        f"{entry['faces']} faces, exploitability {entry['exploitability']:.2g}"
    )


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"
