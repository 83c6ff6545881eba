"""Every format reads to its known values, however the file was saved."""

import numpy as np
import pytest

from heatdash.readers import text
from heatdash.readers.exports import read_file
from tests.readers.samples import SAMPLES, labels
from tests.readers.saving import ANY_FILE, TABLES

CASES = [
    (name, way)
    for name, sample in SAMPLES.items()
    for way in [*ANY_FILE, *(TABLES if sample.is_table else ())]
]


def check(sample, path):
    recording = read_file(path)
    rows = recording.rows
    assert recording.format == sample.format
    np.testing.assert_allclose(rows.points.x, sample.x)
    np.testing.assert_allclose(rows.points.y, np.array(sample.x) + 0.25)
    assert set(labels(rows, "participant")) == {sample.participant or path.parent.name}
    assert tuple(labels(rows, "stimulus") if "stimulus" in rows.labels else ()) == sample.stimuli
    np.testing.assert_allclose(
        () if rows.time_ms is None else rows.time_ms, sample.time_ms, 0, 1e-3
    )


@pytest.mark.parametrize(("name", "way"), CASES)
def test_reads_the_same(name, way, tmp_path):
    sample = SAMPLES[name]
    check(sample, sample.write(tmp_path, (ANY_FILE | TABLES)[way](sample.text)))


@pytest.mark.parametrize("name", SAMPLES)
def test_reads_the_same_a_line_at_a_time(name, tmp_path, monkeypatch):
    """Large files are cut into blocks, and no cut may change a result."""
    whole = text.blocks

    def tiny(path, size=0):
        return whole(path, size if size == 512 << 10 else 7)

    monkeypatch.setattr(text, "blocks", tiny)
    check(SAMPLES[name], SAMPLES[name].write(tmp_path))
