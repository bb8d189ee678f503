"""The server's data folder: what it takes, and what it does with files and folders that are not as they should be."""

import json
from pathlib import Path

import pytest

from dudo._web.store import RECORDS_FILE, TOKEN_FILE, Store

FIRST, SECOND = ({"revision": text, "value": {"text": text}} for text in ("Zoë", "second"))


def test_a_record_is_replaced_only_by_who_knows_it_also_through_another_server(tmp_path):
    one, other = Store(tmp_path, pytest.fail), Store(tmp_path, pytest.fail)
    assert one.replace("notes", None, FIRST) and one.replace("notes", None, FIRST)  # The reply may have been lost.
    assert not other.replace("notes", None, SECOND) and not other.replace("notes", "older", SECOND)
    assert other.records() == {"notes": FIRST}
    assert other.replace("notes", "Zoë", SECOND)
    assert one.records() == {"notes": SECOND}


def test_version_1_of_the_file_opens_also_as_an_editor_saves_it(tmp_path):
    text = json.dumps({"version": 1, "kept": {"notes": FIRST}}, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        (tmp_path / RECORDS_FILE).write_bytes(text.encode(encoding))
        assert Store(tmp_path, pytest.fail).records() == {"notes": FIRST}


@pytest.mark.parametrize("name", [RECORDS_FILE, TOKEN_FILE])
@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "damaged"),
        (b'{"version":1,"kept":{"notes":{"revi', "damaged"),
        (b"\xff\x00\xfe", "damaged"),
        (b"[]", "damaged"),
        (b'{"version":1,"kept":"short"}', "damaged"),
        (b'{"version":1,"kept":{"evening":{"revision":"a","value":"text"}}}', "damaged"),
        (b'{"version":1,"kept":{"evening":{"revision":"a","value":[NaN]}}}', "damaged"),
        (b'{"version":2,"kept":{}}', "newer"),
    ],
)
def test_a_damaged_or_newer_file_is_set_aside(tmp_path, name, content, fault):
    for times in 1, 2:
        (tmp_path / name).write_bytes(content)
        store = Store(tmp_path, (said := []).append)
        assert len(store.token()) > 20 and store.replace("notes", None, FIRST) and store.saved
        (message,) = said
        assert fault in message and (tmp_path / message.split()[-1]).read_bytes() == content
        assert len(list(tmp_path.glob("*-*.json"))) == times


def test_a_folder_that_cannot_be_written_is_said_once(tmp_path):
    (tmp_path / "file").touch()
    store = Store(tmp_path / "file" / "data", (said := []).append)
    assert store.token() and store.replace("notes", None, FIRST) and store.replace("notes", "Zoë", SECOND)
    assert store.records() == {"notes": SECOND} and not store.saved
    assert len(said) == 1 and "goes on in the browser" in said[0]


def test_a_file_that_cannot_be_read_is_not_overwritten(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    Store(tmp_path, pytest.fail).replace("notes", None, FIRST)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        store = Store(tmp_path, (said := []).append)
    assert store.replace("notes", None, SECOND) and "permission denied" in said[0]
    assert Store(tmp_path, pytest.fail).records() == {"notes": FIRST}
