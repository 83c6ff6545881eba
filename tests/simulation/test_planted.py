"""Each planted effect shows in the recorded gaze, by plain statistics that are not heatdash's."""

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import GaussianHMM
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from heatdash.analyses.selection import Selection
from heatdash.api.study import OpenStudy
from heatdash.gaze.regions.shapes import hits
from heatdash.simulation import planted, simulate_with_truth
from heatdash.simulation.design import LABEL_REGION
from heatdash.study.model import Event
from heatdash.study.regions import regions_of

CLOCK_MS = np.arange(600) / 0.12
OPENS, CLOSES = planted.HOLD_PERIOD_MS
DURING = (CLOCK_MS >= OPENS) & (CLOCK_MS < CLOSES)


def looking_at(study, region):
    """A row a trial and a column a sample: 1 on the region, 0 off it, NaN outside fixations."""
    x, y = study.samples.x.reshape(-1, 600), study.samples.y.reshape(-1, 600)
    inside = np.empty(x.shape)
    for stimulus, regions in regions_of(study).items():
        rows = study.trials["stimulus"] == stimulus
        wanted = [each for each in regions if each.name == region]
        inside[rows] = hits(wanted, x[rows].ravel(), y[rows].ravel())[region].reshape(-1, 600)
    inside[study.samples.event.reshape(-1, 600) != Event.FIXATION] = np.nan
    index = pd.MultiIndex.from_frame(study.trials.join(study.design, on="stimulus"))
    return pd.DataFrame(inside, index=index)


def by_person(looking):
    return looking.mean(axis=1).groupby("participant").mean()


def by_label(looking):
    return looking.mean(axis=1).groupby(["participant", "label"]).mean().unstack()


@pytest.fixture(scope="module")
def on_label(study):
    return looking_at(study, LABEL_REGION)


@pytest.fixture(scope="module")
def without_effects():
    return simulate_with_truth(effects=False)


def test_graphic_labels_hold_attention_in_their_period_only(on_label):
    during, otherwise = by_label(on_label.loc[:, DURING]), by_label(on_label.loc[:, ~DURING])
    for label in planted.GRAPHIC_LABELS:
        assert (during[label] - during["Text"]).mean() > 0.1
        assert stats.ttest_rel(during[label], during["Text"]).pvalue < 1e-6
        assert abs((otherwise[label] - otherwise["Text"]).mean()) < 0.03
    assert abs((during["Lung"] - during["Mouth"]).mean()) < 0.04


def test_the_hold_adds_looks_at_graphic_labels_and_nothing_else(study, truth, without_effects):
    looks, plain = truth.looks, without_effects[1].looks
    changed = looks[(looks["target"] == LABEL_REGION) != (plain["target"] == LABEL_REGION)]
    assert set(changed["target"]) == {LABEL_REGION}
    assert changed["start_ms"].min() >= OPENS
    assert changed["end_ms"].max() <= CLOSES
    labels = study.design["label"][study.trials["stimulus"][changed["trial_row"]]]
    assert set(labels) == set(planted.GRAPHIC_LABELS)
    pd.testing.assert_series_equal(
        truth.trials["first_label_ms"], without_effects[1].trials["first_label_ms"]
    )


def test_placement_decides_whether_and_how_soon_the_label_is_seen(study, truth, on_label):
    seen = (on_label == 1).any(axis=1)
    share = seen.groupby("placement").mean()
    first = (on_label[seen] == 1).idxmax(axis=1).groupby("placement").median()
    assert share["Stem"] > share["Bowl"] > share["Hose"]
    assert first["Stem"] < first["Bowl"] < first["Hose"]
    placement = study.trials.join(study.design, on="stimulus")["placement"]
    noticed = truth.trials["first_label_ms"].notna().groupby(placement).mean()
    assert noticed.to_dict() == pytest.approx(planted.NOTICE_CHANCE, abs=0.04)


def test_recall_follows_attention_to_the_label(study, on_label):
    correlation = by_person(on_label).corr(study.participants["recall"])
    assert correlation == pytest.approx(planted.RECALL_CORRELATION, abs=0.15)


def test_older_people_look_more_at_the_head(study):
    share = by_person(looking_at(study, planted.AGE_PART))
    assert share.corr(study.participants["age"]) > 0.6


def test_without_effects_label_age_and_recall_do_not_matter(without_effects):
    study = without_effects[0]
    on_label, on_head = (looking_at(study, name) for name in (LABEL_REGION, planted.AGE_PART))
    assert stats.friedmanchisquare(*by_label(on_label.loc[:, DURING]).T.values).pvalue > 0.01
    assert stats.pearsonr(by_person(on_label), study.participants["recall"]).pvalue > 0.01
    assert stats.pearsonr(by_person(on_head), study.participants["age"]).pvalue > 0.01


def test_the_other_attributes_have_no_effect(study, on_label):
    for share in by_person(on_label), by_person(looking_at(study, planted.AGE_PART)):
        for attribute in ("gender", "race", "country_of_birth", "socioeconomic_status"):
            groups = [group for _, group in share.groupby(study.participants[attribute])]
            assert stats.kruskal(*groups).pvalue > 0.05 / 8, attribute


def test_clusters_of_peoples_sequences_find_the_viewing_styles(study, truth):
    found = OpenStudy(Selection(study)).clusters(2, measure="sequences", people=True)
    assert adjusted_rand_score(truth.participants["style"], found.labels) > 0.7


def test_an_hmm_tells_the_viewing_styles_apart(study, truth):
    trials = study.trials.join(study.design, on="stimulus").query("placement == 'Hose'")
    points = np.column_stack([study.fixations.x, study.fixations.y])
    paths = [points[study.fixations.rows(row)] for row in trials.index]
    lengths = list(map(len, paths))
    model = GaussianHMM(6, n_iter=20, random_state=0).fit(np.concatenate(paths), lengths)
    states = model.predict(np.concatenate(paths), lengths)
    person = trials["participant"].to_numpy().repeat(lengths)
    moves = pd.crosstab(person[1:], [states[:-1], states[1:]], normalize="index")
    groups = KMeans(2, n_init=10, random_state=0).fit_predict(np.sqrt(moves.to_numpy()))
    assert adjusted_rand_score(truth.participants["style"], groups) > 0.7
