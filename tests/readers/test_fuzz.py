"""Damaged files end in a sound recording or a message, never in another error.

HEATDASH_FUZZ_ROUNDS sets the rounds for each kind of file.
"""

import gzip
import io
import os
import random
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from heatdash.errors import HeatdashError
from heatdash.importing.folder import read_folder
from heatdash.readers.attributes import read_design, read_participants
from heatdash.readers.exports import read_file
from heatdash.readers.gather import gather
from heatdash.readers.runs import run_starts
from heatdash.readers.summary import summarise
from tests.readers.samples import PARTICIPANTS, SAMPLES
from tests.readers.saving import png, workbook, zipped

ROUNDS = int(os.environ.get("HEATDASH_FUZZ_ROUNDS", 25))
ODD = [b"", b'"', b"\t", b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b".", b" ", b"0", b"-1"]
ODD += [b"nan", b"inf", b"1e999", b"9" * 400, b"1,5", b"null", b"[]", b"{}", b"a.png", "²".encode()]


def damaged(content, chance):
    for _ in range(chance.randint(1, 4)):
        splitter = chance.choice([rb"(\n)", rb"([\t\n, ])", rb"([\t\n, ])", rb"(?s)(.)"])
        parts = re.split(splitter, content)
        at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
        match chance.randrange(8):
            case 0:
                del parts[at]
            case 1:
                parts[at], parts[other] = parts[other], parts[at]
            case 2:
                parts.insert(at, parts[other])
            case 3:
                parts = parts[: at + 1]
            case 4:
                parts[at] = bytes([chance.randrange(256)])
            case _:
                parts[at] = chance.choice(ODD)
        content = b"".join(parts)
    return content


def fuzz(path, original, work, seed):
    path.write_bytes(original)
    work()  # or a reader that refuses everything would pass
    for number in range(ROUNDS):
        path.write_bytes(content := damaged(original, random.Random(f"{seed} {number}")))
        try:
            with suppress(HeatdashError):
                work()
        except BaseException as error:
            error.add_note(f"round {number}: {content[:2000]!r}")
            raise


def check(recording):
    summarise(recording)
    for rows in filter(None, (recording.samples, recording.fixations)):
        assert {len(labels) for labels in rows.labels.values()} == {len(rows)}
        assert not rows.labels["participant"].isna().any()
        for x, y in rows.eyes.values():
            assert (np.isnan(x) == np.isnan(y)).all() and not np.isinf(x + y).any()
        sessions = rows.labels["session"]
        assert len(run_starts(sessions)) == len(set(sessions.codes))
        if rows.time_ms is not None:
            assert np.isfinite(rows.time_ms).all()
            assert (np.diff(rows.time_ms)[np.diff(sessions.codes) == 0] >= 0).all()
        if rows.duration_ms is not None:
            assert not (rows.duration_ms < 0).any()


@pytest.mark.parametrize("name", SAMPLES)
def test_exports(name, tmp_path):
    path = SAMPLES[name].write(tmp_path)
    fuzz(path, path.read_bytes(), lambda: check(read_file(path)), name)


@pytest.mark.parametrize(
    "name", ["task-look_physio.json", "*_events.json", "*_events.tsv", "*eye1*.gz"]
)
def test_bids(name, bids):
    table, path = next(bids.rglob("*eye1*.gz")), next(bids.rglob(name))
    table.write_bytes(gzip.decompress(table.read_bytes()))
    fuzz(path, path.read_bytes(), lambda: check(read_file(table)), name)


@pytest.mark.parametrize("container", ["xlsx", "parquet", "gz", "zip", "png"])
def test_containers(container, tmp_path):
    text = SAMPLES["emhmm"].text
    original = {
        "xlsx": lambda: workbook(text),
        "parquet": lambda: pd.read_csv(io.StringIO(text), sep="\t").to_parquet(),
        "gz": lambda: gzip.compress(text.encode(), mtime=0),
        "zip": lambda: zipped({"a/b.csv": text}),
        "png": png,
    }[container]()
    path = tmp_path / f"a.{container}"

    def work():
        found = gather([path], tmp_path / "scratch")
        for export in found.exports:
            check(export.read())
        if path.read_bytes() == original:
            assert len(found.images if container == "png" else found.exports) == 1

    fuzz(path, original, work, container)


@pytest.mark.parametrize("read", [read_design, read_participants])
def test_attribute_tables(read, tmp_path):
    path = tmp_path / "t.csv"
    fuzz(path, PARTICIPANTS.encode(), lambda: read(path, "participant"), read.__name__)


def test_study_folder(tmp_path):
    (tmp_path / "stimuli").mkdir()
    (tmp_path / "stimuli" / "a.png").write_bytes(png())
    rows = "".join(f"{n // 3},a.png,1,easy,{n},1.5,2.5,100\n" for n in range(6))
    original = f"participant,stimulus,trial,task,time_ms,x,y,duration_ms\n{rows}".encode()
    fuzz(tmp_path / "fixations.csv", original, lambda: read_folder(tmp_path), "folder")
