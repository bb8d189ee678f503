"""What each release wrote and showed; see record.py. Never rewrite it to make a test pass."""

import shutil

import pytest
from observe import FILES, RELEASES, recorded


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def seen(release):
    return recorded(release)


@pytest.fixture
def in_release_files(release, tmp_path, monkeypatch):
    """Work in a copy of the release's files, with an empty cache."""
    monkeypatch.chdir(shutil.copytree(FILES / release, tmp_path / "files"))
    monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path / "cache"))
