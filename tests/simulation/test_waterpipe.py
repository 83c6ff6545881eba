import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heatdash.errors import HeatdashError
from heatdash.gaze.regions.shapes import hits
from heatdash.simulation import simulate_waterpipe, simulate_with_truth
from heatdash.simulation.design import LABEL_REGION, load_design
from heatdash.study.regions import regions_of


def test_everyone_sees_every_image_once_in_an_order_of_their_own(study):
    assert study.simulated
    assert study.design.groupby(["pipe", "label", "placement"]).size().tolist() == [1] * 36
    seen = pd.crosstab(study.trials["participant"], study.trials["stimulus"])
    assert seen.shape == (66, 36)
    assert (seen == 1).all(axis=None)
    assert study.trials.groupby("participant")["stimulus"].agg(tuple).nunique() == 66


def test_it_opens_on_198_maps(study):
    trials = study.trials.join(study.design, on="stimulus")
    assert trials[list(study.opening_filter)].isin(study.opening_filter).all(axis=1).sum() == 198


def test_74_people_are_those_of_table_1():
    people = simulate_waterpipe(74, rate_hz=50).participants
    counts = {
        name: people[name].value_counts(sort=False).tolist()
        for name in people.select_dtypes("category")
    }
    assert counts == {
        "gender": [36, 38],
        "race": [42, 18, 14],
        "country_of_birth": [65, 9],
        "socioeconomic_status": [17, 44, 9, 4],
        "age_group": [20, 42, 12],
    }
    for group, ages in people.groupby("age_group")["age"]:
        assert ages.between(*map(int, group.split("–"))).all()


def test_the_arguments_decide_gaze_and_fingerprint():
    first, again = simulate_waterpipe(2), simulate_waterpipe(np.int64(2), rate_hz=120.0)
    assert first.fingerprint == again.fingerprint
    np.testing.assert_array_equal(first.samples.x, again.samples.x)
    changes = {"participants": 3}, {"seed": 1}, {"rate_hz": 60}, {"effects": False}
    for change in changes:
        other = simulate_waterpipe(**{"participants": 2, **change})
        assert other.fingerprint != first.fingerprint
        assert not np.array_equal(other.samples.x, first.samples.x, equal_nan=True)


def test_the_rate_changes_the_recording_and_not_the_looking():
    (_, slow), (study, fast) = (simulate_with_truth(2, rate_hz=rate) for rate in (60, 1000))
    pd.testing.assert_frame_equal(slow.looks, fast.looks)
    np.testing.assert_array_equal(study.samples.time_ms[study.samples.rows(71)], np.arange(5000))


def test_one_person_is_a_study():
    study = simulate_waterpipe(1)
    assert len(study.trials) == 36
    assert study.participants["recall"].between(0, 100).all()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"participants": 0}, "participants"),
        ({"participants": 2.5}, "participants"),
        ({"participants": 10**6}, "participants"),
        ({"rate_hz": 0}, "rate_hz"),
        ({"rate_hz": float("nan")}, "rate_hz"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_arguments_are_named(arguments, named):
    with pytest.raises(HeatdashError, match=named):
        simulate_waterpipe(**arguments)


def test_each_label_is_drawn_where_its_region_is(study):
    regions = regions_of(study)
    for (pipe, placement), images in study.design.groupby(["pipe", "placement"]):
        pictures = [np.asarray(Image.open(study.stimuli[name].path), int) for name in images.index]
        assert {picture.shape for picture in pictures} == {(1024, 1280, 3)}
        for name, picture, other in zip(
            images.index, pictures, np.roll(pictures, 1, 0), strict=True
        ):
            y, x = np.nonzero(abs(picture - other).max(axis=-1) > 60)
            assert len(x) > 3000
            assert hits(regions[name], x, y)[LABEL_REGION].mean() > 0.99, (pipe, placement)


def test_landmarks_lie_on_the_pipe_and_in_the_region_of_their_part(study):
    regions = regions_of(study)
    for pipe, layout in load_design().content["pipes"].items():
        name = f"{pipe.lower()}-text-hose"
        picture = np.asarray(Image.open(study.stimuli[name].path), int)
        for landmark in layout["landmarks"]:
            x, y = landmark["centre"]
            patch = picture[y - 5 : y + 6, x - 5 : x + 6]
            assert abs(patch - picture[0, 0]).mean() > 25, (pipe, landmark)
            found = hits(regions[name], np.array([x]), np.array([y]))
            (region,) = (region for region, inside in found.items() if inside[0])
            assert region.endswith(landmark["part"]) or region == landmark["name"]
