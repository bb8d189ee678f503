"""A wheel and a git URL install outside the checkout, solve, and carry the tablebase. Dependencies are borrowed."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

import dudo

CHECKOUT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the project, so that building leaves nothing in the checkout."""
    copy = tmp_path / "source"
    shutil.copytree(CHECKOUT / "solver", copy / "solver", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy)
    return copy


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.glob("dudo/**/*") if path.is_file()}


def install(requirement, site):
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", site, requirement)


def run_installed(site, folder, *command, **variables):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return run(*command, env=env | {"PYTHONPATH": str(site), **variables}, cwd=folder)


def check_the_tablebase(installed, site):
    assert Path(installed(sys.executable, "-c", "import dudo; print(dudo.__file__)").strip()).is_relative_to(site)
    assert len(json.loads(installed(site / "bin" / "dudo", "tablebase", "--json"))["tables"]) == 50
    advice = json.loads(installed(site / "bin" / "dudo", "advise", "--dice", "5,5", "--hand", "13356", "--json"))
    assert advice["exploitability"] == dudo.tablebase(dudo.Game((5, 5))).exploitability


def test_a_wheel_is_complete_and_solves_from_a_read_only_install(source, tmp_path):
    files = files_in(source / "solver")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", source)
    (wheel,) = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert files <= set(archive.namelist())

    site = tmp_path / "site"
    install(wheel, site)
    # Permissions do not stop root, but a file in the way of each cache folder stops anyone.
    for package in list(site.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    before = set(site.rglob("*"))
    installed = partial(run_installed, site, tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home / "cache"))
    check_the_tablebase(installed, site)
    installed(sys.executable, CHECKOUT / "tests" / "each_kind_of_solve.py")
    arguments = ["solve", "--dice", "1,1", "--faces", "3", "--target", "1e-3", "--out", "result", "--json"]
    assert json.loads(installed(site / "bin" / "dudo", *arguments))["exploitability"] <= 1e-3
    assert (tmp_path / "result" / "convergence.png").exists()
    assert set(site.rglob("*")) == before


def test_a_git_url_installs_every_file_and_the_tablebase(source, tmp_path):
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    shutil.copy(CHECKOUT / ".gitignore", source)
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Copy the project")
    site = tmp_path / "site"
    install(f"git+{source.as_uri()}", site)
    assert files_in(source / "solver") <= files_in(site)  # These are the wheel's files, and that test solves with them.
    check_the_tablebase(partial(run_installed, site, tmp_path), site)


def test_importing_and_asking_for_help_load_nothing_heavy():
    script = """
import sys
from dudo._cli.main import COMMANDS, main
for command in COMMANDS:
    try:
        main([command, "--help"])
    except SystemExit as stop:
        assert stop.code == 0
print(sorted({"numba", "matplotlib", "pyspiel", "dask"} & set(sys.modules)))
"""
    assert run(sys.executable, "-c", script).splitlines()[-1] == "[]"
    assert run(sys.executable, "-c", "import sys, dudo._cli.main; print('numpy' in sys.modules)") == "False\n"
