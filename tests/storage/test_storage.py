"""Atomic writes and the archive format."""

import errno
import mmap
import os

import numpy as np
import pytest

from dudo._errors import DudoError
from dudo._storage import archive, cache
from dudo._storage.archive import pack_archive, read_archive, unpack_archive, write_archive
from dudo._storage.atomic import atomic_write, check_writable, only_run, replacing_together, temporary_folder

ARRAYS = {
    "small": np.arange(5, dtype=np.int32),
    "round/large": np.linspace(0, 1, 60_000, dtype=np.float32).reshape(-1, 16),
    "strided": np.arange(40_000.0).reshape(200, 200).T,
    "empty": np.zeros((0, 8)),
    "scalar": np.array(2.5),
}


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "thing.npz"
    write_archive(path, "thing", {"name": "dé"}, ARRAYS)
    return path


@pytest.mark.parametrize("lazy", [False, True])
def test_an_archive_reads_back(saved, lazy):
    kind, meta, arrays = read_archive(saved, "thing", lazy=lazy)
    assert (kind, meta, list(arrays)) == ("thing", {"name": "dé"}, list(ARRAYS))
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.aligned and array.flags.writeable and array.flags.c_contiguous


def test_a_packed_archive_is_the_file_and_unpacks_without_copying(saved):
    packed = pack_archive("thing", {"name": "dé"}, ARRAYS)
    assert packed.tobytes() == saved.read_bytes()
    _, _, arrays = unpack_archive(packed, "somewhere", "thing")
    np.testing.assert_array_equal(arrays["round/large"], ARRAYS["round/large"])
    assert np.shares_memory(arrays["round/large"], packed)
    with pytest.raises(DudoError, match="somewhere is damaged"):
        unpack_archive(packed[:-30], "somewhere", "thing")


def test_numpy_opens_an_archive_without_pickle(saved):
    with np.load(saved, allow_pickle=False) as members:
        np.testing.assert_array_equal(members["round/large"], ARRAYS["round/large"])


def test_changing_a_mapped_array_leaves_the_file_alone(saved):
    before = saved.read_bytes()
    read_archive(saved, lazy=True)[2]["round/large"][:] = 7
    assert saved.read_bytes() == before


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
def test_a_truncated_archive_is_refused(saved, share, lazy):
    os.truncate(saved, int(saved.stat().st_size * share))
    with pytest.raises(DudoError, match="damaged or cut short"):
        read_archive(saved, lazy=lazy)


@pytest.mark.slow
@pytest.mark.parametrize("lazy", [False, True])
def test_no_flipped_byte_changes_what_is_read(tmp_path, monkeypatch, lazy):
    monkeypatch.setattr(archive, "_MAP_FROM_BYTES", 0)
    path = tmp_path / "thing.npz"
    write_archive(path, "thing", {"a": 1}, {"numbers": np.arange(9)})
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            kind, meta, arrays = read_archive(path, lazy=lazy)
        except DudoError:
            continue
        assert (kind, meta, arrays["numbers"].tolist()) == ("thing", {"a": 1}, list(range(9))), place


def test_an_archive_opens_where_there_is_no_memory_for_a_private_copy(tmp_path, monkeypatch):
    def without_memory(*arguments, access):
        if access == mmap.ACCESS_COPY:
            raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))
        return real(*arguments, access=access)

    real = mmap.mmap
    monkeypatch.setattr(mmap, "mmap", without_memory)
    write_archive(tmp_path / "outer.npz", "things", {}, {"inner": pack_archive("thing", {}, ARRAYS)})
    inner = read_archive(tmp_path / "outer.npz", lazy=True)[2]["inner"]
    large = unpack_archive(inner, "inner", "thing")[2]["round/large"]
    np.testing.assert_array_equal(large, ARRAYS["round/large"])
    assert large.flags.writeable and not inner.flags.owndata


def test_foreign_files_are_refused(tmp_path):
    (tmp_path / "text").write_text("seat,history,hand,move,probability\n")
    np.savez(tmp_path / "other.npz", x=np.arange(3))
    for name in ["text", "other.npz"]:
        with pytest.raises(DudoError, match="not a file that dudo saved"):
            read_archive(tmp_path / name)
    with pytest.raises(DudoError, match="no such file"):
        read_archive(tmp_path / "absent.npz")


def test_pickled_members_are_refused(saved):
    with np.load(saved) as members:
        changed = {**members, "small": np.array([{}], dtype=object)}
    np.savez(saved, **changed)
    with pytest.raises(DudoError, match="damaged"):
        read_archive(saved)


def test_an_archive_that_was_compressed_again_opens_unless_it_would_fill_the_memory(saved, monkeypatch):
    with np.load(saved) as members:
        arrays = dict(members)
    np.savez_compressed(saved, **arrays)
    assert list(read_archive(saved, lazy=True)[2]) == list(ARRAYS)
    monkeypatch.setattr(archive, "_MOST_INFLATED_BYTES", 100_000)
    with pytest.raises(DudoError, match="would unpack to 1 MB"):
        read_archive(saved)


def test_another_kind_or_a_newer_format_is_refused(saved, monkeypatch):
    with pytest.raises(DudoError, match="holds a thing, not a checkpoint"):
        read_archive(saved, "checkpoint")
    monkeypatch.setattr(archive, "VERSION", archive.VERSION - 1)
    with pytest.raises(DudoError, match="newer dudo"):
        read_archive(saved)


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), DudoError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_keeps_the_old_file_and_leaves_no_litter(tmp_path, failure, seen):
    path = tmp_path / "result.csv"
    path.write_text("old")
    with pytest.raises(seen), atomic_write(path) as file:
        file.write("new")
        raise failure
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_clears_only_long_abandoned_partial_files(tmp_path):
    abandoned, in_use = tmp_path / ".b.csv.0123456789ab.partial", tmp_path / ".a.csv.ba9876543210.partial"
    abandoned.touch()
    in_use.touch()
    os.utime(abandoned, (0, 0))
    with atomic_write(tmp_path / "a.csv") as file:
        file.write("new")
    assert not abandoned.exists() and in_use.exists()


def test_the_next_run_clears_a_killed_runs_folder_but_not_a_live_ones(tmp_path):
    (tmp_path / ".writing-killed" / "new").mkdir(parents=True)
    with temporary_folder(".writing-", tmp_path) as live:
        with replacing_together(tmp_path, ["a"]) as aside:
            (aside / "a").write_text("new")
        assert set(tmp_path.iterdir()) == {live, tmp_path / "a"}
    assert os.listdir(tmp_path) == ["a"]


def test_the_cache_keeps_to_its_size_oldest_out_first(tmp_path, monkeypatch):
    monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 2500)

    def store(section, age, size=1000):
        path = cache.entry_path(section, "entry", age)
        cache.fetch(path, read_archive, lambda: bytes(size), lambda entry, path: path.write_bytes(entry))
        os.utime(path, (1000 - age,) * 2)
        return path

    (tmp_path / cache.ROUNDS).mkdir()
    (tmp_path / cache.ROUNDS / "mine.npz").write_bytes(bytes(9000))
    foreign = tmp_path / "other-program" / "data-0123456789abcdef.npz"
    foreign.parent.mkdir()
    foreign.write_bytes(bytes(9000))
    paths = [store(cache.ROUNDS, 3), store(cache.SPOTS, 2), store(cache.ROUNDS, 1)]
    assert [path for path, _ in cache.entries()] == paths[1:]
    assert [(store(cache.ROUNDS, 0, size=3000), 3000)] == cache.entries()
    assert (tmp_path / cache.ROUNDS / "mine.npz").exists() and foreign.exists()


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic_write(tmp_path / "link") as file:
        file.write("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


def test_a_folder_is_checked_and_left_empty(tmp_path):
    check_writable(tmp_path / "a" / "b")
    assert not list((tmp_path / "a" / "b").iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(DudoError, match="it is a file"):
        check_writable(tmp_path / "file")
    with pytest.raises(DudoError, match="cannot write to"):
        check_writable(tmp_path / "file" / "below")


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOTSUP])
def test_a_disk_without_locks_takes_files_and_keeps_another_runs(code, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    (tmp_path / ".writing-other").mkdir()
    with only_run(tmp_path), replacing_together(tmp_path, ["result"]) as aside:
        (aside / "result").write_text("new")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".writing-other", "result"]
