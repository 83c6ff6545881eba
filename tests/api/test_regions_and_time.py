import pytest

import heatdash as hd
from heatdash.errors import HeatdashError


@pytest.fixture
def study(empty_home):
    return hd.open_study().select(pipe="Brass", label="Mouth")


def test_every_result_has_a_sentence_a_table_and_a_figure_marked_as_simulated(study):
    results = [
        study.rank("warning label", "placement"),
        study.rank("warning label", "placement", "dwell_ms"),
        study.first_look("warning label", "placement"),
        study.playback("placement", 4000),
        study.share_over_time("warning label", "placement", permutations=199),
        study.distance_over_time("placement", permutations=199),
    ]
    for result in results:
        assert "66 people" in result.summary
        assert len(result.table) >= 3
        assert "Simulated" in result.figure().layout.title.subtitle.text
    assert len(study.show_regions("brass-mouth-bowl", gaze=True).figure().layout.shapes) == 6


def test_a_ranking_is_the_long_tables_means(study):
    rows = study.region_table().query("region == 'hose'")
    means = rows.groupby("placement")["dwell_ms"].mean()
    ranked = study.rank("hose", "placement", "dwell_ms").table.set_index("level")["mean"]
    assert ranked.to_dict() == pytest.approx(means.to_dict())


def test_regions_are_drawn_renamed_exported_deleted_and_imported(study, tmp_path):
    study.draw_region("all", "rectangle", [(0, 0), (1281, 1025)])
    assert study.rank("all", measure="share").table["mean"].tolist() == pytest.approx([1])
    with pytest.raises(HeatdashError, match="already a region"):
        study.rename_region("all", "hose")
    study.rename_region("all", "image")
    study.export_regions(tmp_path / "regions.json")
    study.delete_region("image")
    assert "image" not in set(study.regions["name"])
    study.import_regions(tmp_path / "regions.json")
    assert (study.regions["name"] == "image").sum() == 3


def test_looking_at_the_label_goes_with_recall_as_planted():
    study = hd.open_study()
    found = study.against_score("recall", "warning label")
    trials = study.region_table().query("region == 'warning label'")
    shares = trials.groupby("participant", observed=True)["share"].mean()
    assert found.r == pytest.approx(shares.corr(study.study.participants["recall"]))
    assert found.low > 0.6
    with pytest.raises(hd.HeatdashError, match="no score “gender”"):
        study.against_score("gender")
