from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heatdash.errors import HeatdashError
from heatdash.study import store
from heatdash.study.model import EyeGaze
from heatdash.study.splicing import spliced, take_trials
from tests.study.small_study import small_study

pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.fixture
def binocular(tmp_path):
    study = small_study(tmp_path)
    left = replace(study.gaze, x=study.gaze.x - 2)
    return replace(
        study,
        eyes={"both": EyeGaze(study.gaze, None), "left": EyeGaze(left, None)},
        setups=pd.DataFrame({"setup": list("abcd"), "eye": "both", "binocular": True}),
    )


def test_taking_trials_takes_their_eyes_setups_and_people(binocular):
    taken = store.load(store.save(take_trials(binocular, np.array([3, 2]))))
    rows = np.r_[300:400, 200:300]
    assert taken.trials["trial"].tolist() == ["2", "1"]
    assert taken.setups["setup"].tolist() == ["d", "c"]
    assert taken.participants.index.tolist() == ["8"]
    np.testing.assert_array_equal(taken.gaze.x, binocular.gaze.x[rows])
    np.testing.assert_array_equal(taken.eyes["left"].samples.x, binocular.gaze.x[rows] - 2)
    np.testing.assert_array_equal(taken.eyes["left"].samples.time_ms, taken.gaze.time_ms)


def test_a_piece_of_one_eye_gives_that_for_each_eye(binocular, tmp_path):
    joined = spliced([(binocular, np.array([0])), (small_study(tmp_path), np.array([0]))])
    assert joined.eyes["left"].samples.x[[0, 100]].tolist() == [18, 20]
    assert joined.setups["binocular"].tolist() == [True, False]


def test_an_attachment_travels_in_a_package_and_goes_with_its_participant(binocular, tmp_path):
    store.save(binocular)
    theirs = take_trials(binocular, np.array([2]))
    recording = store.attach("small", theirs)
    image = store.attach("small", binocular.stimuli["a.png"])
    store.pack("small", tmp_path / "packed")
    copy = store.load(store.unpack(tmp_path / "packed", "copy"))
    np.testing.assert_array_equal(store.attached("copy", recording).gaze.x, theirs.gaze.x)
    rows = store.manifest("copy").attachments[recording].recording.samples.rows

    store.save(take_trials(copy, np.array([0, 1])), replacing=store.stamp("copy"))
    assert store.attached("copy", image).path.is_file()
    assert not (store.area("studies") / "copy" / "files" / rows).exists()
    with pytest.raises(HeatdashError, match="no longer"):
        store.attached("copy", recording)
