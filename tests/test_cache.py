import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from heatdash.cache import cached, digest, memo, shared_cache


@pytest.fixture
def total(empty_home):
    @cached
    def total(values, scale=1):
        total.calls += 1
        time.sleep(0.01)
        return np.array([values.sum() * scale])

    total.calls = 0
    return total


def test_arrays_that_differ_only_in_the_middle_have_their_own_results(total):
    a = np.zeros((100, 100))
    b = a.copy()
    b[50, 50] = 1
    assert [total(a), total(b), total(b, scale=1), total(b, 2)] == [0, 1, 1, 2]
    assert total.calls == 3


def test_unlike_values_have_unlike_digests():
    frame = pd.DataFrame({"level": ["a", "b"]})
    values = [
        *[1, 1.0, "1", True, None, b"1", ["a", "b"], ["ab"], [["a"], "b"], {"a": "b"}],
        *[np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), frame, frame[::-1], digest, cached],
        frame.astype(pd.CategoricalDtype(["a", "b"])),
        frame.astype(pd.CategoricalDtype(["b", "a"])),
    ]
    assert len(set(map(digest, values))) == len(values)
    for unnamed in (object(), lambda: 1):
        with pytest.raises(TypeError):
            digest(unnamed)


def test_new_code_computes_anew(total, monkeypatch):
    total(np.ones(3))
    monkeypatch.setattr(memo, "code_version", lambda: "changed")
    total(np.ones(3))
    assert total.calls == 2


def test_changing_a_result_does_not_change_the_next(total):
    for _ in ("computed", "recalled"):
        total(np.ones(3))[0] = 99
    assert total(np.ones(3)) == 3


def test_threads_that_ask_at_once_compute_once(total):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, [np.ones(3)] * 4)) == [3] * 4
    assert total.calls == 1


def test_another_process_reads_the_same_cache(empty_home, pytestconfig):
    shared_cache().set("key", "from the first process")
    code = "from heatdash.cache import shared_cache; print(shared_cache().get('key'))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert printed.strip() == b"from the first process"


def test_the_least_recently_used_go_when_the_bytes_run_out(empty_home, monkeypatch):
    monkeypatch.setenv("HEATDASH_CACHE_MB", "1")
    cache = shared_cache()
    for key in "abcd":
        cache.set(key, bytes(300_000))
        time.sleep(0.02)
        cache.get("a")
        time.sleep(0.02)
    cache.set("too large", bytes(2_000_000))
    assert [key for key in ["a", "b", "c", "d", "too large"] if cache.has(key)] == ["a", "c", "d"]
    assert sum(path.stat().st_size for path in (empty_home / "cache").iterdir()) <= 1_000_000


def test_a_damaged_or_deleted_cache_costs_only_time(total, empty_home):
    total(np.ones(3))
    (path,) = (empty_home / "cache").iterdir()
    path.write_bytes(path.read_bytes().replace(np.float64(3).tobytes(), np.float64(4).tobytes()))
    assert total(np.ones(3)) == 3
    shutil.rmtree(empty_home / "cache")
    assert [total(np.ones(3)), total(np.ones(3))] == [3, 3]
    assert total.calls == 3


def test_arrays_come_back_whole_aligned_and_writable(empty_home):
    random = np.random.default_rng(0)
    arrays = [np.arange(3, dtype=np.int8), random.random((5, 7)).T, np.empty((0, 2))]
    arrays += [random.random(9)[::2], np.float32(random.random((2, 3, 3)))]
    frame = pd.DataFrame({"name": ["a", None], "level": pd.Categorical(["x", "y"]), "n": [1, 2]})
    shared_cache().set("key", (arrays, frame))
    found, found_frame = shared_cache().get("key")
    pd.testing.assert_frame_equal(found_frame, frame)
    for array, expected in zip(found, arrays, strict=True):
        np.testing.assert_array_equal(array, expected, strict=True)
        assert array.flags.aligned and array.flags.writeable


def test_a_file_cut_at_any_length_is_a_silent_miss(empty_home, caplog):
    shared_cache().set("key", np.ones(3))
    (path,) = (empty_home / "cache").iterdir()
    content = path.read_bytes()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        assert shared_cache().get("key") is None
    assert caplog.text == ""
