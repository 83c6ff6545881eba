import pytest

from heatdash import catalog
from heatdash.web import jobs
from heatdash.web.pages import all_pages
from heatdash.web.report.assembly import entries_of
from heatdash.web.report.pins import Pin
from heatdash.web.view import View

PINS = [
    Pin(panel="compare.test", query="page=compare", title="Of every map"),
    Pin(panel="overlay", query="f.stimulus=brass-mouth-bowl", title="One map"),
]


def draft_with_jobs_that_are(state):
    class Unlucky(View):
        def in_background(self, *call):
            raise jobs.Unfinished("job", jobs.Status(state, message="Too many maps."))

    all_pages()
    return entries_of(Unlucky("", catalog.named_sources()), PINS)


def test_a_view_whose_job_failed_is_left_out_with_the_reason():
    entries, left_out = draft_with_jobs_that_are("failed")
    assert left_out == ["Of every map: Too many maps."]
    assert [one.heading for one in entries] == ["One map"]


def test_a_view_whose_job_runs_is_waited_for():
    with pytest.raises(jobs.Unfinished):
        draft_with_jobs_that_are("running")
