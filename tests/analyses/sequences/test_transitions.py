from collections import Counter

import numpy as np
import pytest

import heatdash as hd
from heatdash.errors import HeatdashError
from tests.sequence_studies import counted_by_hand, lettered, trial, walk


def moves(found):
    table = found.table.query("moves > 0")
    return {(row.source, row.target): row.moves for row in table.itertuples()}


def two_tasks(folder, chances, people=16, repeats=4, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        trial(f"P{person}", walk(rng, forwards), task=task)
        for person in range(people)
        for task, forwards in zip(["free", "search"], chances, strict=True)
        for _ in range(repeats)
    ]
    return lettered(folder, rows)


def test_moves_are_those_counted_by_hand(tmp_path):
    study = lettered(tmp_path, [trial("P1", "AAB-BC"), trial("P2", "C!-AB")])
    rest = "Elsewhere"
    assert moves(found := study.transitions()) == {
        ("Start", "A"): 1,
        ("Start", "C"): 1,
        ("A", "B"): 2,
        ("B", rest): 1,
        ("B", "C"): 1,
        ("C", rest): 1,
        (rest, "A"): 1,
        (rest, "B"): 1,
    }
    assert found.shares[0, 2].tolist()[2:] == [0.5, 0.5]
    assert "from “A” to “B”: 1.00 times a trial, and 100% of the moves" in found.sentence
    straight = {("Start", "A"): 1, ("Start", "C"): 1, ("A", "B"): 2, ("B", "C"): 1, ("C", "A"): 1}
    assert moves(study.transitions(elsewhere=False)) == straight
    assert moves(study.transitions(regions=["A"])) == {
        ("Start", "A"): 1,
        ("Start", rest): 1,
        ("A", rest): 2,
        (rest, "A"): 1,
    }
    late = study.with_settings(window_ms=(1000, np.inf)).transitions()
    assert moves(late) == {("Start", "B"): 2, ("B", "C"): 1}


def test_random_trials_agree_with_a_plain_count_and_with_the_visits(tmp_path):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("ABC-"), rng.integers(1, 12))) for _ in range(60)]
    study = lettered(tmp_path, [trial(f"P{n % 7}", text) for n, text in enumerate(texts)])
    named = [[letter.replace("-", "Elsewhere") for letter in text] for text in texts]
    found = study.transitions()
    assert moves(found) == Counter(move for text in named for move in counted_by_hand(text))
    visits = study.region_table().groupby("region", observed=True)["visits"].sum()
    assert found.counts[0].sum(axis=0)[:3].tolist() == visits[list("ABC")].tolist()


def test_a_group_stands_for_its_members(tmp_path):
    study = lettered(tmp_path, [trial("P1", "ABCA")])
    study.group_regions("top", ["A", "B"])
    assert moves(study.transitions()) == {("Start", "top"): 1, ("top", "C"): 1, ("C", "top"): 1}
    assert moves(study.transitions(regions=["A", "B", "C"]))["A", "B"] == 1
    study.transition_arrows().figure()
    with pytest.raises(HeatdashError, match="“A” is part of “top”"):
        study.transitions(regions=["A", "top"])


def test_a_planted_order_is_found_where_dwell_times_show_nothing(tmp_path):
    study = two_tasks(tmp_path, [0.5, 0.8])
    found = study.transitions("task", permutations=999)
    clear = found.differences.query("p_value <= 0.05")
    assert {(row.source + row.target, row.higher) for row in clear.itertuples()} == {
        *((move, "search") for move in ("AB", "BC", "CA")),
        *((move, "free") for move in ("BA", "CB", "AC")),
    }
    assert ((clear["low"] < 0.3) & (clear["high"] > 0.3)).all()
    plain = found.table.set_index(["level", "source", "target"])["share"]
    assert clear.query("source == 'A' and target == 'B'")["difference"].item() == pytest.approx(
        plain["search", "A", "B"] - plain["free", "A", "B"]
    )
    assert found.sentence.startswith("6 of 9 tested moves differ by task. Most clearly, gaze leav")
    assert study.rank("A", "task", "dwell_ms").overall.p_value > 0.05


def test_intervals_cover_the_planted_difference(tmp_path):
    covered = [
        row.low < (0.2 if (row.higher == "search") else -0.2) < row.high
        for seed in range(60)
        for found in [
            two_tasks(tmp_path, [0.5, 0.7], 10, 2, seed).transitions("task", permutations=1)
        ]
        for row in found.differences.itertuples()
        if row.source + row.target in ("AB", "BC", "CA")
    ]
    assert 0.9 <= np.mean(covered) <= 0.99


def test_longer_trials_are_no_difference_in_where_gaze_goes(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        trial(f"P{person}", walk(rng, 0.8, length), task=task)
        for person in range(30)
        for task, length in [("brief", 5), ("long", 40)]
    ]
    assert lettered(tmp_path, rows).transitions("task").differences["p_value"].min() > 0.05


def test_what_is_held_decides_whether_a_confounded_factor_seems_to_matter(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        trial(f"P{person}", walk(rng, [0.1, 0.9][task]), task=task, block=task ^ (turn < 2))
        for person in range(16)
        for task in (0, 1)
        for turn in range(8)
    ]
    study = lettered(tmp_path, rows)
    assert study.transitions("block").sentence.startswith("No transition clearly differs by block")
    assert study.transitions("block", hold=[]).differences["p_value"].min() < 0.001


def test_an_effect_of_images_must_stand_out_among_them(tmp_path):
    rng = np.random.default_rng(1)
    chances = dict(enumerate([0.1, 0.9, 0.2, 0.8, 0.9, 0.1, 0.2, 0.7, 0.1, 0.9]))
    rows = [
        trial(f"P{person}", walk(rng, forwards), f"{image}.png")
        for person in range(20)
        for image, forwards in chances.items()
    ]
    coin = {"coin": {f"{image}.png": "ht"[image % 2] for image in chances}}
    study = lettered(tmp_path, rows, design=coin)
    assert "20 people and 10 images" in (sampled := study.transitions("coin")).sentence
    assert sampled.differences["p_value"].min() > 0.05
    assert "differ by coin, on these images" in study.transitions("coin", images="fixed").sentence


def test_a_region_that_a_condition_lacks_is_not_tested_there(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        trial(f"P{person}", walk(rng, 0.5), image)
        for person in range(12)
        for image in ("with.png", "without.png")
    ]
    found = lettered(tmp_path, rows, drawn={"without.png": "AB"}).transitions("stimulus")
    assert "C" not in {*found.differences["source"], *found.differences["target"]}
    assert "C" not in set(found.table.query("level == 'without.png'")["target"])


def test_too_few_people_get_counts_and_no_test(tmp_path):
    found = two_tasks(tmp_path, [0, 1], people=2, repeats=1).transitions("task")
    assert found.differences.empty
    assert "too few people" in " ".join(found.notes)
    assert found.figure()


def test_the_simulated_studys_planted_order_is_found():
    study = hd.open_study("waterpipe-simulated")
    clear = study.transitions("placement").differences.query("p_value <= 0.05")
    to_label = clear.query("target == 'warning label' and (higher == 'Stem' or lower == 'Stem')")
    assert len(to_label) >= 4
    assert set(to_label["higher"]) == {"Stem"}
