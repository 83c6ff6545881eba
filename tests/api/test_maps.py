"""The analyses of a whole study, against the array functions and planted differences."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import heatdash as hd
from heatdash.analyses.maps import landmarks
from heatdash.analyses.references import reference
from tests.plain_study import two_sided


@pytest.fixture
def study(tmp_path):
    return hd.open_study(two_sided(tmp_path / "study"))


def test_means_are_those_of_each_stratums_maps(study):
    found = study.means(["side", "age"])
    assert found.table["maps"].tolist() == [3] * 6
    members = (study.table["side"] == "right") & (study.table["age"] <= 23)
    expected = hd.karcher_mean(study.maps[members])
    assert found.levels[3] == ("right", "21 to 23")
    assert found.variances[3] == pytest.approx(expected.variance)
    assert study.map(found.references[3]).density == pytest.approx(expected.density)


def test_clusters_and_their_centres_find_the_planted_sides(study):
    found = study.clusters(2)
    assert study.agreement("side").table["adjusted_rand"].tolist() == [1]
    side = study.table["side"].iloc[found.labels.argmin()]
    centre = study.map(reference("cluster", study.selection, 0, 2, "kmeans"))
    assert centre.density == pytest.approx(study.select(side=side).means().densities[0])


def test_the_scatter_keeps_its_bearings_under_any_filter(study):
    for part in (study, study.select(age="21 to 23"), study.select(participant=["P8", "P9"])):
        across = part.mds().table.groupby("side")["mds_1"].mean()
        assert across["left"] < -0.5 < 0.5 < across["right"]


def test_the_agreement_table_covers_every_stratum_whatever_the_filter():
    table = hd.open_study().select(pipe="Brass", label="Mouth").agreement("placement").table
    assert len(table[["pipe", "label"]].drop_duplicates()) == len(table) == 12
    assert table["adjusted_rand"].mean() > 0.4


def test_the_first_mode_runs_between_the_sides(study):
    modes = study.modes()
    assert modes.explained[0] > 0.8
    assert modes.table.groupby("side")["mode_1"].mean().abs().min() > 0.6
    shown = study.map(reference("mode", study.selection, [0.5, -1]))
    assert shown.density == pytest.approx(modes.combine([0.5, -1]))


def test_a_geodesic_joins_maps_outside_the_filter(study):
    found = study.select(side="left").geodesic("P1/a.png", "P2/b.png", 0.25)
    assert found.table["distance"].item() == pytest.approx(
        study.distances.loc["P1/a.png", "P2/b.png"], abs=1e-6
    )
    assert found.value == pytest.approx(hd.geodesic(study.maps[0], study.maps[3], 0.25))


def test_one_map_gives_results_or_reasons(study):
    one = study.select(participant="P1", side="left")
    assert one.means("side").variances == [0]
    assert one.mds().stress == 0
    assert one.clusters(1).figure().data
    with pytest.raises(hd.HeatdashError, match="at least two maps"):
        one.modes()
    with pytest.raises(hd.HeatdashError, match="two levels or more"):
        one.agreement("side")


@pytest.mark.parametrize(
    "name", ["P99/a.png", "[", '["mean"]', '["nothing",{},""]', '["mode",{},"","x"]']
)
def test_a_damaged_name_of_a_map_is_explained(study, name):
    with pytest.raises(hd.HeatdashError, match=r"no map|damaged"):
        study.map(name)


def results(study, factor):
    a, b = study.table.index[:2]
    return [
        study.map(a, gaze=True),
        study.geodesic(a, b),
        study.means(factor),
        study.modes(),
        study.mds(),
        study.clusters(2),
        study.agreement(factor),
    ]


def test_every_figure_is_valid_plotly_and_marks_simulated_data(study):
    for result in results(hd.open_study().select(pipe="Steel", label="Text"), "placement"):
        assert "Simulated data" in result.figure().to_json()
        assert "Simulated data" in repr(result)
    for result in results(study, "side"):
        assert "Simulated" not in result.figure("dark").to_json()


def test_a_levels_name_stays_text_in_every_figure(tmp_path):
    study = hd.open_study(two_sided(tmp_path / "study", levels=("<a href='x'>left</a>", "R&D")))
    for result in results(study, "side")[:-1]:
        figure = result.figure()
        figure.layout.meta = None  # for the page's scripts, and not drawn
        assert "<a href" not in str(figure.to_dict())
    assert "&lt;a href" in study.mds("side").figure().data[0].name


@pytest.mark.parametrize(("name", "maps"), [("faces", 64), ("scenes", 600), ("lund", 20)])
def test_the_real_studies_give_every_analysis(shared, name, maps):
    study = hd.open_study(shared / "studies" / name)
    assert study.maps.shape == (maps, 100, 100)
    assert study.means().variances[0] == pytest.approx(hd.karcher_variance(study.distances))
    assert np.isfinite(study.mds().coordinates).all()
    assert 0 < study.modes().explained.sum() <= 1


def test_landmarks_stand_in_for_a_large_selection_and_say_so(empty_home, monkeypatch):
    study = hd.open_study().select(pipe="Brass")
    distances = study.distances.to_numpy()
    exact = hd.mds(distances), hd.cluster(distances, 3)
    monkeypatch.setattr(landmarks, "MOST_EXACT", 500)
    monkeypatch.setattr(landmarks, "LANDMARKS", 250)
    laid_out, clustered = study.mds(), study.clusters(3)
    drawn = squareform(pdist(laid_out.coordinates))
    stress = np.linalg.norm(drawn - distances) / np.linalg.norm(distances)
    assert stress < exact[0].stress + 0.01
    assert laid_out.stress == pytest.approx(stress, abs=0.01)
    assert hd.agreement(clustered.labels, exact[1].labels).adjusted_rand > 0.8
    for result in (laid_out, clustered):
        assert "approximate, from 250 random landmarks" in result.draw().subtitle


def test_the_matrix_of_too_many_maps_holds_those_that_its_figure_shows(study, monkeypatch):
    whole = study.distances
    monkeypatch.setattr("heatdash.analyses.maps.similarity.MOST_COMPARED", 10)
    monkeypatch.setattr("heatdash.analyses.maps.similarity_figures.MOST_IN_MATRIX", 6)
    found = study.matrix()
    names = found.figure().data[0].meta["pairs"]
    assert list(found.table.index) == list(names) and len(names) == 6
    np.testing.assert_allclose(found.table, whole.loc[list(names), list(names)])
