"""Tests of many maps take turns, so that their memory does not add up."""

import pytest

from heatdash import catalog, progress
from heatdash.analyses.analysis import long_work, running_long_work
from heatdash.web import jobs, view
from heatdash.web.view import WaitingView

pytestmark = pytest.mark.usefixtures("empty_home")


def give_up(share_done, activity):
    raise progress.Cancelled(activity)


@long_work(above_trials=100)
def count(selection):
    return len(selection.trials)


def on_the_page(own):
    with running_long_work(own.long_work):
        return count(own.selection)


def test_a_large_test_waits_for_another_and_a_small_one_does_not(monkeypatch):
    monkeypatch.setattr(view, "_MOST_TRIALS_SIDE_BY_SIDE", 2000)
    large, small = (WaitingView(query, catalog.named_sources()) for query in ("", "f.pipe=Brass"))
    assert on_the_page(large) == 2376

    def meanwhile():
        assert on_the_page(small) == 594
        with progress.listening(give_up), pytest.raises(progress.Cancelled, match="another test"):
            on_the_page(large)

    jobs.alone(meanwhile)
    assert on_the_page(large) == 2376


def test_a_large_test_that_fails_gives_up_its_turn():
    with pytest.raises(ZeroDivisionError):
        jobs.alone(divmod, 1, 0)
    with progress.listening(give_up):
        assert jobs.alone(divmod, 7, 2) == (3, 1)
