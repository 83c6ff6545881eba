import shutil
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from docx import Document
from PIL import Image
from pptx import Presentation
from pypdf import PdfReader

import heatdash as hd
from heatdash import catalog
from heatdash.web.report import pins, standard
from heatdash.web.view import View
from tests.command_line import run

needs_browser = pytest.mark.skipif(
    not any(map(shutil.which, ["chromium", "google-chrome"])), reason="needs an installed browser"
)


def report(*arguments):
    """In a thread, since a browser test leaves Playwright's event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run, "report", *arguments).result()


@needs_browser
def test_the_standard_report_has_the_papers_figures_tables_and_tests(tmp_path, capsys):
    assert report(catalog.DEFAULT, "--out", tmp_path) == 0
    assert "Left out" not in capsys.readouterr().err
    titles = " | ".join(
        slide.shapes.title.text for slide in Presentation(tmp_path / "slides.pptx").slides
    )
    for words in ["Geodesic", "two dimensions", "Agreement", "Karcher means", "Mode 1", "Methods"]:
        assert words in titles
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert all(words in methods for words in ["PERMANOVA", "seed", "Anderson, M. J. (2001)"])

    variances = pd.concat(map(pd.read_csv, tmp_path.glob("tables/*Karcher variances*.csv")))
    expected = hd.open_study().means(["pipe", "label", "placement"]).variances
    np.testing.assert_allclose(sorted(variances["Karcher variance"]), sorted(expected), rtol=1e-6)

    paper = Document(tmp_path / "report.docx")
    texts = [one.text for one in paper.paragraphs]
    assert texts.index("Main findings") < texts.index("Method") < texts.index("Results")
    titles = [one.text for one in paper.paragraphs if one.style.name == "Table Title"]
    leading = ["Participants", "Areas", "Attention to", "Model of dwell", "Recall", "Sequences"]
    places = [[title.startswith(words) for title in titles].index(True) for words in leading]
    assert places == sorted(places) and places[:4] == [0, 1, 2, 3]
    assert len(pd.read_spss(tmp_path / "data/wide.sav")) == 66
    assert len(pd.read_csv(tmp_path / "data/long.csv")) == 6 * 2376

    figures = sorted(tmp_path.glob("figures/*.pdf"))
    assert len(figures) == (tmp_path / "report.html").read_text("utf-8").count("<img ") > 10
    assert len(figures) == len(paper.inline_shapes)
    for path in figures:
        assert "Simulated data" in PdfReader(path).pages[0].extract_text()
        assert Image.open(path.with_suffix(".png")).width == 2126


@needs_browser
def test_the_pinned_report_replaces_its_own_files_and_no_others(tmp_path, empty_home, capsys):
    study, out = hd.open_study().study, tmp_path / "out"
    assert "Nothing is pinned" in report(catalog.DEFAULT, "--out", out, "--pinned")
    query = urlencode({"f.stimulus": "brass-mouth-bowl", "page": "modes"})
    first = pins.Pin(panel="modes.mixer", query=query, title="../First")
    pins.extend(study, [first, pins.Pin(panel="overlay", query="f.pipe=Gold", title="Stale")])
    assert report(catalog.DEFAULT, "--out", out, "--pinned") == 0
    assert "Left out. Stale: There is no pipe “Gold”" in capsys.readouterr().err
    (out / "figures/mine.png").touch()
    pins.reword(study, first.id, "title", "Second", first.title)
    assert report(catalog.DEFAULT, "--out", out, "--pinned") == 0
    assert {path.name for path in out.glob("figures/*.png")} == {"01 Second.png", "mine.png"}


def test_the_standard_report_narrows_a_test_that_has_too_many_maps(monkeypatch):
    view = View("", catalog.named_sources())

    def tested():
        tests = [pin.view(view) for pin in standard.standard_pins(view) if "test" in pin.panel]
        return {one.text("by"): len(one.selection) for one in tests}

    assert tested() == {"placement": 66 * 3, "pipe": 66 * 12, "label": 66 * 9}
    monkeypatch.setattr("heatdash.export.standard.MOST_COMPARED", 600)
    assert tested() == {"placement": 66 * 3, "pipe": 66 * 4, "label": 66 * 9}


def test_with_no_browser_it_says_so(tmp_path, monkeypatch):
    monkeypatch.delenv("BROWSER_PATH", raising=False)
    monkeypatch.setattr("choreographer.browsers.Chromium.find_browser", lambda **_: None)
    assert "needs Chrome, Chromium or Edge" in report(catalog.DEFAULT, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
