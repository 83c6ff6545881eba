"""What a report says of its findings, and that pins lead to the same ones as ever."""

from io import BytesIO
from urllib.parse import urlencode

import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation

import heatdash as hd
from heatdash import catalog
from heatdash.export.deck import to_pptx
from heatdash.export.entries import Entry, cited
from heatdash.export.methods import methods
from heatdash.export.report import Report
from heatdash.export.standard import standard_entries
from heatdash.web.export.actions import save_table
from heatdash.web.pages import all_pages
from heatdash.web.report.assembly import entries_of
from heatdash.web.report.pins import Pin
from heatdash.web.report.standard import standard_pins
from heatdash.web.view import WaitingView
from tests.plain_study import two_sided

all_pages()
OPENING = {"f.pipe": "Brass", "f.label": "Mouth", "grid": 32}
# With keys and references as version 0.1.0 stored them.
RELEASED_PINS = [
    ("overlay", {"map": '["mean",{"placement":["Stem"]},""]'}, "Mean of Stem"),
    ("overlay", {"map": '["window",{},"",0,500]'}, "0 to 0.5 s"),
    (
        "explore.geodesic",
        {"a": "P01/brass-mouth-bowl", "b": '["mode",{"stimulus":["brass-mouth-bowl"]},"",[1]]'},
        "mode 1 at +1 SD",
    ),
    ("explore.mds", {"colour": "~cluster", "k": 2}, "into 2 groups"),
    ("compare.test", {"by": "gender", "compare.hold": "age_group"}, "allowing for age group"),
    ("compare.test", {"compare.hold": "~none"}, "depends on placement"),
    ("compare.trend", {"compare.score": "age", "compare.at.age": 25}, "at=25.0"),
    ("means.grid", {"across": "gender", "down": "~none"}, "Karcher means by gender"),
    ("regions.pairs", {"regions.measure": "dwell_ms"}, "Dwell time"),
    ("time.share", {"time.share_table": "periods"}, "periods that differ"),
    ("time.share", {"time.share_table": "values"}, "Curve"),
    ("data.quality.trials", {"data.person": "P02"}, "trials of P02"),
]


def view_of(source, keys=()):
    return WaitingView(urlencode(keys), {source.name: source})


@pytest.mark.parametrize(("panel", "keys", "words"), RELEASED_PINS)
def test_a_pin_of_the_first_release_shows_what_it_did(panel, keys, words):
    pin = Pin(panel=panel, query=urlencode(OPENING | keys))
    [entry], left_out = entries_of(view_of(catalog.locate(catalog.DEFAULT)), [pin])
    found = entry.finding
    assert left_out == []
    assert words in str(
        [found.title, found.sentence, found.notes, found.methods, found.call, found.shown]
    )


def test_the_pages_standard_report_is_that_of_the_command(tmp_path, empty_home):
    source = catalog.locate(two_sided(tmp_path / "study"))
    view = view_of(source)
    pinned, direct = entries_of(view, standard_pins(view)), standard_entries(view.selection)
    assert pinned[1] == direct[1] == []
    assert len(direct[0]) == 13
    for one, other in zip(pinned[0], direct[0], strict=True):
        assert (one.heading, one.finding.sentence) == (other.heading, other.finding.sentence)
        pd.testing.assert_frame_equal(one.finding.table, other.finding.table)
        assert one.finding.sample.text == other.finding.sample.text


def test_each_statement_of_the_methods_names_its_figure():
    study = hd.open_study(grid=32).select(pipe="Brass", label="Mouth")
    early = study.with_settings(window_ms=(0, 2000))
    findings = [
        study.clusters(2, "ward"),
        study.clusters(3),
        early.compare("gender", permutations=99),
    ]
    text = str(methods(study.study, [Entry("", one) for one in findings]))
    for words in [
        "Figure 1: Maps were clustered into 2 groups hierarchically",
        "Figure 2: Maps were clustered into 3 groups by k-means",
        "Figures 1 and 2: Brass · Mouth · 198 maps of 66 people on 3 images.",
        "Figure 3 and Table 1: Brass · Mouth · 0 to 2 s · 198 maps",
    ]:
        assert words in text
    labels = [(f"Figure {number}", "") for number in (1, 2, 3, 7)]
    assert cited([*labels, ("", "Table 2")]) == "Figures 1 to 3 and 7, and Table 2"


def test_the_methods_say_how_fixations_were_found(shared):
    lund = hd.open_study(shared / "studies/lund")
    assert "I-VT" in str(methods(lund.study, [Entry("", lund.playback())]))


def test_a_slide_and_a_table_file_have_the_test_and_the_sample():
    found = (
        hd.open_study(grid=32)
        .select(pipe="Brass", label="Mouth")
        .rank(by="placement", measure="dwell_ms")
    )
    picture = BytesIO()
    Image.new("RGB", (40, 20)).save(picture, "PNG")
    report = Report.of(found.study, [Entry("one", found)], {"one": picture.getvalue()})
    figure, table = (
        " ".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)
        for slide in list(Presentation(BytesIO(to_pptx(report))).slides)[1:3]
    )
    assert "Figure 1 · Brass · Mouth · 198 trials" in figure and "(p" in figure
    assert "Table 1 · Brass" in table and "F(" in table

    view = view_of(catalog.locate(catalog.DEFAULT), OPENING | {"to": 2})
    saved = save_table.handler(view, {"panel": "regions.ranking", "format": "csv"})
    assert (
        pd.read_csv(BytesIO(saved.content))["sample"]
        .str.startswith("Brass · Mouth · 0 to 2 s")
        .all()
    )
