import json

import pytest

import heatdash as hd
from tests.command_line import printed, run
from tests.plain_study import two_sided


def test_json_has_the_variance_of_each_stratum(tmp_path, capsys):
    folder = two_sided(tmp_path / "study")
    result = json.loads(printed(capsys, "analyze", folder, "--by", "side", "--json"))
    left = hd.karcher_variance(hd.open_study(folder).select(side="left").distances)
    assert (result["maps"], result["simulated"]) == (18, False)
    assert result["strata"][0] == {
        "level": "left",
        "maps": 9,
        "people": 9,
        "karcher_variance": pytest.approx(left),
    }


def test_the_simulated_study_says_so(capsys):
    where = "--where", "pipe=Steel", "--where", "placement=Stem"
    out = printed(capsys, "analyze", "waterpipe-simulated", "--by", "label", *where)
    assert "simulated data" in out
    assert [line.split()[:2] for line in out.splitlines()[-3:]] == [
        ["Lung", "66"],
        ["Mouth", "66"],
        ["Text", "66"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "nowhere"], "no study or folder “nowhere”"),
        (["analyze", "waterpipe-simulated", "--by", "size"], "Choose from: pipe, label"),
        (["analyze", "waterpipe-simulated", "--where", "Steel"], "FACTOR=LEVEL"),
        (["analyze", "waterpipe-simulated", "--grid", "5"], "from 32 to 256"),
        (["nowhere"], "no study or folder “nowhere”"),
    ],
)
def test_a_mistake_ends_with_a_plain_message(arguments, message):
    assert message in run(*arguments)


def test_a_malformed_folder_is_explained_and_not_served(tmp_path):
    folder = two_sided(tmp_path / "study")
    (folder / "samples.csv").write_text("participant,stimulus,x\nP1,a.png,3\n")
    code = run(folder, "--no-browser")
    assert "samples.csv" in code
    assert "“y”" in code
