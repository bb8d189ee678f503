"""Run a suite's cases, one fresh process each, and print every target beside what was measured."""

from __future__ import annotations

import argparse
import multiprocessing
import traceback
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import scale, speed
from benchmarks.case import Case, Result
from benchmarks.report import Report

SUITES = {"speed": speed.CASES, "scale": scale.CASES}
_VERDICTS = {True: "met", False: "MISSED", None: ""}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("cases", nargs="*", help="names of cases or groups, with * for anything (default: all)")
    parser.add_argument("--list", action="store_true", help="name the cases, and run none")
    parser.add_argument("--redraw", action="store_true", help="write the tables and plots from the stored results")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parents[1] / "docs", help="where results go")
    args = parser.parse_intermixed_args()

    suite = SUITES[args.suite]
    for pattern in args.cases:
        if not any(_matches(case, pattern) for case in suite):
            parser.error(f"no case or group matches {pattern!r}: --list names them")
    chosen = [case for case in suite if any(_matches(case, pattern) for pattern in args.cases or ["*"])]
    if args.list:
        print("\n".join(f"{case.group:<16}{case.name}" for case in chosen))
        return 0

    report, failed = Report(args.docs, args.suite, suite), []
    for case in [] if args.redraw else chosen:
        print(case.name, flush=True)
        try:
            result = _run_alone(case)
        except Exception:  # One broken case must not cost the hours of cases after it.
            traceback.print_exc()
            failed.append(case.name)
            continue
        for row in result.rows:
            target = f" (target: {row.target})" if row.target else ""
            print(f"  {_VERDICTS[row.met]:<7}{row.what}: {row.measured}{target}", flush=True)
        report.record(case, result)
    print("Wrote", ", ".join(map(str, report.publish())))
    if failed:
        print("Failed to run, so any earlier result still stands:", ", ".join(failed))
    return 1 if failed else 0


def _matches(case: Case, pattern: str) -> bool:
    return fnmatch(case.name, pattern) or case.group == pattern


def _run_alone(case: Case) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(case.run).result()


if __name__ == "__main__":
    raise SystemExit(main())
