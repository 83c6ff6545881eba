"""Sequences and people go through the scaling and the clusters that maps do."""

from itertools import combinations, groupby, product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import heatdash as hd
from heatdash.analyses import lasso
from heatdash.analyses.maps import landmarks
from heatdash.analyses.sequences import edit_distance
from heatdash.errors import HeatdashError
from tests.sequence_studies import lettered, trial, walk


def plain_distance(one, other):
    """Wagner and Fischer's table, over the visits."""
    a, b = ([letter for letter, _ in groupby(text)] for text in (one, other))
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1] / max(len(a), len(b))


def random_text(rng, longest=15):
    return "".join(rng.choice(list("ABC-"), rng.integers(1, longest)))


def two_habits(folder, people=20, images=4):
    """Odd people go round one way and even ones the other, with the same heat maps."""
    rng = np.random.default_rng(0)
    rows = [
        trial(f"P{person}", walk(rng, [0.05, 0.95][person % 2], 30), f"{image}.png")
        for person in range(people)
        for image in range(images)
    ]
    known = {f"P{person}": ["even", "odd"][person % 2] for person in range(people)}
    return lettered(folder, rows, people={"habit": known})


@pytest.mark.parametrize("measure", ["sequences", "grid"])
def test_distances_are_those_of_a_plain_table(tmp_path, measure):
    rng = np.random.default_rng(0)
    texts = [random_text(rng, 150 if n % 5 == 0 else 15) for n in range(25)]
    study = lettered(tmp_path, [trial(f"P{n}", text) for n, text in enumerate(texts)])
    expected = [[plain_distance(a, b) for a in texts] for b in texts]
    np.testing.assert_allclose(study.matrix(measure=measure).table, expected, atol=1e-6)


def test_images_without_regions_put_all_on_the_grid(tmp_path):
    rows = [trial("P1", "ABC"), trial("P2", "ABC", "bare.png")]
    found = lettered(tmp_path, rows, drawn={"bare.png": ""}).matrix(measure="sequences")
    assert not found.table.to_numpy().any()
    assert "5 × 5 grid" in " ".join(found.methods)


def test_people_are_as_far_apart_as_on_the_images_that_both_saw(tmp_path, monkeypatch):
    monkeypatch.setattr(edit_distance, "_PAIRS_AT_A_TIME", 50)
    rng = np.random.default_rng(0)
    rows = [
        trial(f"P{person}", random_text(rng), f"{image}.png", task=rng.choice(["x", "y"]))
        for person, image in product(range(6), range(4))
        for _ in range(rng.integers(image == 0, 4))
    ]
    texts = pd.DataFrame(rows).groupby(["participant", "stimulus"])["letters"].agg(list)
    found = lettered(tmp_path, rows).matrix(measure="sequences", people=True).table
    for a, b in combinations(found.index, 2):
        each = [
            np.mean([plain_distance(*pair) for pair in product(texts[a, image], texts[b, image])])
            for image in texts[a].index.intersection(texts[b].index)
        ]
        assert found.loc[a, b] == pytest.approx(np.mean(each), abs=1e-6)


def test_peoples_maps_are_compared_image_by_image():
    study = hd.open_study().select(pipe="Brass", label="Mouth")
    every, images = study.distances, study.table["stimulus"].unique()
    expected = np.mean([every.loc[f"P03/{image}", f"P09/{image}"] for image in images])
    assert study.matrix(people=True).table.loc["P03", "P09"] == pytest.approx(expected, abs=1e-5)


def test_a_few_strangers_are_left_out_and_many_are_refused(tmp_path):
    rows = [trial(f"P{n}", "ABC"[: 1 + n % 3]) for n in range(6)]
    alone = lettered(tmp_path, [*rows, trial("Q", "AB", "b.png")]).mds(people=True)
    assert "Q" not in alone.table.index
    assert (alone.sample.people, "some others: 1 person" in " ".join(alone.methods)) == (6, True)
    halves = [*rows, *(trial(f"Q{n}", "AB", "b.png") for n in range(6))]
    with pytest.raises(HeatdashError, match="share none"):
        lettered(tmp_path, halves).mds(people=True)
    pooled = lettered(tmp_path, halves).with_settings(pool_images=True)
    assert len(pooled.mds(people=True).table) == 12


def test_sequences_find_habits_of_order_that_maps_cannot(tmp_path):
    study = two_habits(tmp_path)
    by_order, by_maps = (
        study.agreement("habit", measure=measure, people=True).table["adjusted_rand"].item()
        for measure in ("sequences", "maps")
    )
    assert (by_order, by_maps < 0.2) == (1, True)
    real, chance = (
        one.clusters(2, measure="grid", people=True).notes[-1].split("index of ")[1][:5]
        for one in (study, study.select(habit="odd"))
    )
    assert real == "1.00,"
    assert float(chance.strip(",").replace("−", "-")) < 0.4
    assert study.agreement("habit", measure="sequences").table["adjusted_rand"].min() > 0.7


def test_kept_clusters_are_described_everywhere_and_never_tested_against_gaze(tmp_path):
    study = two_habits(tmp_path)
    study.clusters(2, measure="sequences", people=True).keep("type")
    assert pd.crosstab(study.table["type"], study.table["habit"]).max().tolist() == [40, 40]
    for found in study.transitions("type"), study.rank("A", "type"), study.compare("type"):
        assert found.design.test is None
        assert "made from this same gaze" in found.design.refusal
        assert "edit distance" in found.methods[0]
        assert "Markov" not in " ".join(found.methods)
    with pytest.raises(HeatdashError, match="Only clusters of people"):
        study.clusters(2).keep()
    with pytest.raises(HeatdashError, match="already has a column"):
        study.clusters(2, people=True).keep("habit")


def test_a_persons_point_selects_their_mean_and_lassoes_their_trials(tmp_path):
    study = two_habits(tmp_path, 4, 3)
    trace = study.mds("habit", measure="sequences", people=True).chart.data[1]
    (name, part), _ = trace["customdata"]
    assert study.map(name).sample.text.endswith("3 maps of 1 person on 3 images")
    inside = lasso.members(study.study, f"{trace['meta']['stamp']}.{part}")
    assert inside.tolist() == (study.study.trials["participant"] == "P1").tolist()


def test_landmarks_stand_in_for_many_sequences(tmp_path, empty_home, monkeypatch):
    study = two_habits(tmp_path, 40, 5)
    distances = study.matrix(measure="sequences").table.to_numpy()
    monkeypatch.setattr(landmarks, "MOST_EXACT", 100)
    monkeypatch.setattr(landmarks, "LANDMARKS", 80)
    clusters, placed = study.clusters(2, measure="grid"), study.mds(measure="grid")
    assert len(clusters.leaves) == 80
    assert hd.agreement(clusters.labels, clusters.table["habit"]).adjusted_rand > 0.9
    error = np.linalg.norm(squareform(pdist(placed.coordinates)) - distances)
    assert error / np.linalg.norm(distances) < hd.mds(distances).stress + 0.02
