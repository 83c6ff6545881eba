import numpy as np
import pytest

from heatdash.analyses.selection import Selection
from heatdash.analyses.time.frames import GRID
from heatdash.analyses.time.playback import playback
from heatdash.core.mean import karcher_mean
from heatdash.errors import HeatdashError
from tests.region_studies import IN, OUT, small_study

TRIALS = [
    ("P1", "a.png", [(IN, 0, 300), (OUT, 700, 300)]),
    ("P2", "a.png", [((30, 10), 0, 300), (OUT, 700, 300)]),
    ("P2", "b.png", [(OUT, 0, 1000)]),
]


def peak(density):
    return (np.array(np.unravel_index(density.argmax(), density.shape))[::-1] + 0.5) * 100 / GRID


def test_frames_follow_the_gaze_and_are_empty_where_there_is_none(tmp_path):
    played = playback(Selection(small_study(tmp_path, TRIALS), {"participant": ("P1",)}))
    assert (played.width, played.starts[0], played.starts[-1]) == (100, 0, 900)
    frames, gap = played.maps[0], (played.starts >= 300) & (played.starts <= 600)
    assert peak(frames[0]) == pytest.approx(IN, abs=1)
    assert peak(frames[-1]) == pytest.approx(OUT, abs=1)
    assert not frames[gap].any()
    assert (played.people[0] == ~gap).all()


def test_a_frame_is_the_karcher_mean_of_that_time_window(tmp_path):
    selection = Selection(small_study(tmp_path, TRIALS))
    played = playback(selection, "stimulus", 600)
    window = selection.where({"stimulus": "a.png"}).with_settings(window_ms=(200, 800), grid=GRID)
    frame = played.maps[0, list(played.starts).index(200)]
    assert frame == pytest.approx(karcher_mean(window.maps).density, abs=1e-3)
    assert [images[0].name for images in played.images] == ["a.png", "b.png"]


def test_without_times_a_frame_is_a_fixation(tmp_path):
    played = playback(Selection(small_study(tmp_path, TRIALS, times=False, durations=False)))
    assert (played.starts.tolist(), played.width) == ([0, 1], 1)


def test_a_width_must_be_positive(tmp_path):
    with pytest.raises(HeatdashError, match="above zero"):
        playback(Selection(small_study(tmp_path, TRIALS)), width=-5)
