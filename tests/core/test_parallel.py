import threading

import pytest
from threadpoolctl import threadpool_info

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


def test_blas_has_one_thread_inside_and_its_own_number_again_after_overlapping_pools():
    def fewest_threads():
        return min(one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas")

    second_began, first_ended = threading.Event(), threading.Event()
    outlasting = []

    def outlast(_):
        second_began.set()
        first_ended.wait(10)
        outlasting.append(fewest_threads())

    second = threading.Thread(target=in_parallel, args=(outlast, range(2)))

    def first(item):
        if item == 0:
            second.start()
        second_began.wait(10)
        return fewest_threads()

    if (before := fewest_threads()) == 1:
        pytest.skip("BLAS has one thread anyway")
    assert in_parallel(first, range(2)) == [1, 1]
    first_ended.set()
    second.join()
    assert outlasting == [1, 1]
    assert fewest_threads() == before
