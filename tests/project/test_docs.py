"""Every code block in the README and the docs runs, unless it is marked slow, and every link leads somewhere.

A page runs from top to bottom, in one empty folder and one Python namespace. A comment on the line before a block may
say `<!-- slow -->`, `<!-- file: NAME -->` to save the block under that name, or `<!-- output -->` if the block shows
what the one before it prints.
"""

import ast
import io
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

from dudo._cli.main import _parse, main

ROOT = Path(__file__).parents[2]
PAGES = [path.relative_to(ROOT).as_posix() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))]

FENCE = re.compile(r"^(?: *<!-- (slow|output|file: \S+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
PARSERS = {"python": ast.parse, "json": json.loads, "toml": tomllib.loads, "sh": str, "text": str, "csv": str}
# Anything else installs, listens or takes long, and must be marked slow.
QUICK_COMMAND = re.compile(r"dudo (?!serve)|python (?!-m (pip|venv))|(echo|printf|cat|head|ls) ")


class Block(NamedTuple):
    line: int
    mark: str
    language: str
    code: str


def blocks_of(text):
    return [
        Block(text.count("\n", 0, found.start(3)) + 1, found[1] or "", found[2], found[3])
        for found in FENCE.finditer(text)
    ]


def commands_of(code):
    """Each command of a shell block as it is written, and as words and operators."""
    for line in code.replace("\\\n", "").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        if split := list(words):
            yield line.strip(), split


def is_plain_dudo(words):
    return words[0] == "dudo" and not any(re.fullmatch(r"[|&;<>()]+", word) for word in words)


def run_shell(code):
    for line, words in commands_of(code):
        assert QUICK_COMMAND.match(line), f"mark this block as slow: {line}"
        if is_plain_dudo(words):  # In this process, which has the kernels loaded.
            try:
                status = main(words[1:])
            except SystemExit as stop:
                status = stop.code
        else:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            shell = ["bash", "-eo", "pipefail", "-c", line]
            status = subprocess.run(shell, stdin=subprocess.DEVNULL, env=os.environ | {"PATH": path}).returncode
        assert status == 0, line


def check_output(shown, printed):
    """Each shown line was printed, but for its numbers and spacing. `...` stands for what is left out."""

    def wording(text):
        return " ".join(re.sub(r"[-+]?\d[\d.,]*(e[-+]?\d+)?", "0", text).split())

    for part in re.split(r"\n|\.\.\.", shown):
        assert wording(part) in wording(printed), f"{part!r} is not in the output:\n{printed}"


def run_page(page, text, capfd):
    names = {"__name__": "__main__"}
    for block in blocks_of(text):
        printed = capfd.readouterr().out
        print(f"{page}:{block.line}")
        assert block.language in PARSERS, f"{page}:{block.line}: name the block's language, one of {list(PARSERS)}"
        PARSERS[block.language](block.code)
        if block.mark == "output":
            check_output(block.code, printed)
        elif block.mark.startswith("file: "):
            Path(block.mark.removeprefix("file: ")).write_text(block.code, encoding="utf-8")
        elif block.language == "python" and not block.mark:
            exec(compile("\n" * (block.line - 1) + block.code, ROOT / page, "exec"), names)
        elif block.language == "sh" and not block.mark:
            run_shell(block.code)
        elif block.language == "sh":
            for _, words in commands_of(block.code):
                if is_plain_dudo(words):
                    _parse(words[1:])


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("DUDO_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))


@pytest.mark.slow
@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs(page, capfd):
    text = (ROOT / page).read_text(encoding="utf-8")
    assert len(re.findall(r"^ *```", text, re.MULTILINE)) == 2 * len(blocks_of(text))
    run_page(page, text, capfd)


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```python\nimport dudo\ndudo.no_such_name\n```", "no_such_name"),
        ("```sh\ndudo rules no-such-preset\n```", "no-such-preset"),
        ("```sh\ncat no-such-file | head\n```", "no-such-file"),
        ("```sh\ndudo serve --help\n```", "mark this block as slow"),
        ("<!-- slow -->\n```sh\ndudo rules --no-such-flag\n```", "no-such-flag"),
        ("```python\nprint('a 1')\n```\n<!-- output -->\n```text\nb 1\n```", "not in the output"),
        ("```\ndudo rules\n```", "name the block's language"),
    ],
)
def test_a_wrong_block_is_caught(text, complaint, capfd):
    with pytest.raises((AssertionError, AttributeError, ValueError), match=complaint):
        run_page("page.md", text, capfd)


def anchors_of(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {slug + (f"-{before}" if (before := slugs[:n].count(slug)) else "") for n, slug in enumerate(slugs)}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    path, broken = ROOT / page, []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", FENCE.sub("", path.read_text(encoding="utf-8"))):
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if f"({page})" not in readme] == []


@pytest.mark.slow
def test_the_generated_reference_is_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "write_reference.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run make api"
