"""Tests of many maps take turns, so that their memory does not add up."""

import pytest

from heatdash import catalog, progress
from heatdash.web import jobs
from heatdash.web.compare import testing
from heatdash.web.view import WaitingView

pytestmark = pytest.mark.usefixtures("empty_home")


def give_up(share_done, activity):
    raise progress.Cancelled(activity)


def count(selection):
    return len(selection.trials)


def test_a_large_test_waits_for_another_and_a_small_one_does_not(monkeypatch):
    monkeypatch.setattr(testing, "_MOST_TRIALS_SIDE_BY_SIDE", 2000)
    large, small = (WaitingView(query, catalog.named_sources()) for query in ("", "f.pipe=Brass"))
    assert testing.worked_out(large, count) == 2376

    def meanwhile():
        assert testing.worked_out(small, count) == 594
        with progress.listening(give_up), pytest.raises(progress.Cancelled, match="another test"):
            testing.worked_out(large, count)

    jobs.alone(meanwhile)
    assert testing.worked_out(large, count) == 2376


def test_a_large_test_that_fails_gives_up_its_turn():
    with pytest.raises(ZeroDivisionError):
        jobs.alone(divmod, 1, 0)
    with progress.listening(give_up):
        assert jobs.alone(divmod, 7, 2) == (3, 1)
