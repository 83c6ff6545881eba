import pandas as pd
import pytest

from heatdash.importing import factors, messages, names


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("Boats.jpg", "img/boats.JPG"),
        ("boats", "img/boats.JPG"),
        ("..\\img\\boats.jpg", "img/boats.JPG"),
        ("http://lab.example/x/cafe%CC%81.png", "café.png"),
        ("sad/01.png", "sad/01.png"),
        ("01.png", None),
        ("angry/01.png", None),
        ("7", None),
        ("007", "007"),
    ],
)
def test_names_are_found_however_spelled_but_never_guessed(wanted, found):
    index = names.NameIndex(["img/boats.JPG", "café.png", "sad/01.png", "happy/01.png", "007"])
    assert index.find(wanted) == found


def test_short_names_are_aligned_with_the_rest():
    stimuli = ["P1_lung_base_full.jpg", "P2_text_hose_partial.jpg", "P1_no_partial.jpg"]
    parts = factors.split_names(stimuli, "_").fillna("")
    assert parts.iloc[2].tolist() == ["P1", "no", "", "partial"]


def test_messages_are_offered_by_kind_and_each_kind_finds_its_own():
    texts = [
        "TRIALID 1",
        "TRIALID 2",
        "show a_1.jpg",
        "show img/b.jpg",
        "key [x]?",
        "1",
        "2",
        "1",
        "2",
    ]
    kinds = messages.kinds(texts)
    assert {"TRIALID *", "show *.jpg", "key [x]?", "1", "2"} == set(kinds)
    for kind, count in kinds.items():
        assert messages.matching(pd.Series(texts), kind).sum() == count
