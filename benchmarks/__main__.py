"""Run a suite's cases, one fresh process each, and print every target beside what was measured."""

from __future__ import annotations

import argparse
import shutil
from fnmatch import fnmatch
from pathlib import Path
from subprocess import CalledProcessError

from benchmarks import scale, speed
from benchmarks.case import Case, Result
from benchmarks.manual import write_manual
from benchmarks.release import COMMIT, PRESENT, ROOT, release_source, run_on
from benchmarks.report import Results, against_release

SUITES = {"speed": speed.CASES, "scale": scale.CASES}
_VERDICTS = {True: "met", False: "MISSED", None: ""}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("cases", nargs="*", help="names of cases or groups, with * for anything (default: all)")
    parser.add_argument("--list", action="store_true", help="name the cases, and run none")
    parser.add_argument("--release", action="store_true", help=f"also run each case on release {COMMIT}, for ratios")
    parser.add_argument("--redraw", action="store_true", help="write the tables and plots from the stored results")
    parser.add_argument("--docs", type=Path, help="a folder for the results and pages, in place of the project's own")
    args = parser.parse_intermixed_args()

    suite = SUITES[args.suite]
    for pattern in args.cases:
        if not any(_matches(case, pattern) for case in suite):
            parser.error(f"no case or group matches {pattern!r}: --list names them")
    chosen = [case for case in suite if any(_matches(case, pattern) for pattern in args.cases or ["*"])]
    if args.list:
        print("\n".join(f"{case.group:<16}{case.name}" for case in chosen))
        return 0
    release = release_source() if args.release else None
    if args.docs and not (args.docs / "benchmarks.md").exists():
        args.docs.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "docs" / "benchmarks.md", args.docs)

    results, failed = Results(args.docs or ROOT / "benchmarks", SUITES), []
    for case in [] if args.redraw else chosen:
        print(case.name, flush=True)
        if result := _run(case, PRESENT):
            released = _run(case, release) if release else None
            _show(result, released)
            results.record(args.suite, case, result, released)
        else:
            failed.append(case.name)
    pages = [args.docs / "benchmarks.md"] if args.docs else [ROOT / "docs" / "benchmarks.md", ROOT / "README.md"]
    print("Wrote", results.write_page(), *(write_manual(page, results.measured()) for page in pages))
    if failed:
        print("Failed to run, so any earlier result still stands:", ", ".join(failed))
    return 1 if failed else 0


def _matches(case: Case, pattern: str) -> bool:
    return fnmatch(case.name, pattern) or case.group == pattern


def _run(case: Case, source: Path) -> Result | None:
    try:
        return run_on(source, case.run)
    except CalledProcessError:  # It has printed its cause. One broken case must not cost the hours after it.
        print("  did not run on", "the present code" if source == PRESENT else "the release", flush=True)
        return None


def _show(result: Result, released: Result | None) -> None:
    comparisons = against_release(result, released) if released else [""] * len(result.rows)
    for row, comparison in zip(result.rows, comparisons, strict=True):
        target = f" (target: {row.target})" if row.target else ""
        print(f"  {_VERDICTS[row.met]:<7}{row.what}: {row.measured}{target}", flush=True)
        if comparison:
            print(f"         the release: {comparison}", flush=True)


if __name__ == "__main__":
    raise SystemExit(main())
