"""The type hints accept what the docs show."""

import subprocess
import sys

import pytest
from test_docs import PAGES, ROOT, blocks_of


@pytest.mark.slow
def test_the_docs_examples_pass_mypy(tmp_path):
    scripts = {"wrong": "import dudo\ndudo.Game((1, 1)).no_such_name"}
    for number, page in enumerate(PAGES):
        blocks = blocks_of((ROOT / page).read_text(encoding="utf-8"))
        code = "".join(block.code for block in blocks if block.language == "python")
        scripts[f"page{number}_{(ROOT / page).stem.replace('-', '_')}"] = code
    scripts["lookups"] = "import dudo\ndudo.solve(dudo.load('out').game).strategy.probabilities((1,))['1x2'] + 1"
    for name, code in scripts.items():
        (tmp_path / f"{name}.py").write_text(code, encoding="utf-8")
    # From the project's root, so that it shares the cache of `make lint`.
    run = subprocess.run([sys.executable, "-m", "mypy", tmp_path], cwd=ROOT, capture_output=True, text=True)
    errors = [line for line in run.stdout.splitlines() if tmp_path.name in line and ": error:" in line]
    errors = [line for line in errors if "[import-untyped]" not in line]  # pandas has no hints of its own
    errors = [line for line in errors if "[no-untyped-def]" not in line]  # Only the package's source must have them.
    assert len(errors) == 1 and "no_such_name" in errors[0], run.stdout + run.stderr
