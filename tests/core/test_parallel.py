import threading

import pytest

from heatdash import progress
from heatdash.cache import cached, compartment
from heatdash.core.parallel import in_parallel, in_turn


def test_threads_keep_their_results_in_the_callers_compartment():
    computed = []

    @cached
    def noted(number):
        computed.append(number)

    for name in "one study", "another", "one study":
        with compartment(name):
            in_parallel(noted, [1, 2])
    assert sorted(computed) == [1, 1, 2, 2]


def test_work_inside_a_thread_stays_in_it():
    def stays(_):
        return set(in_parallel(lambda _: threading.get_ident(), range(4))) == {
            threading.get_ident()
        }

    assert in_parallel(stays, range(2)) == [True, True]


@pytest.mark.parametrize(
    ("each", "expected"), [(in_turn, [0, 0.25, 0.5, 0.75]), (in_parallel, [0.5, 1])]
)
def test_progress_only_rises(each, expected):
    heard = []
    with progress.listening(lambda done, _: heard.append(done)):
        each(lambda _: progress.report(0.5, "Inside"), range(2), "Outside")
    assert heard == expected
