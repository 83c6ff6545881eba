"""The cache in a real Redis, and jobs in two real Celery workers."""

import signal
import time
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from redis import Redis

from heatdash.lab import people
from heatdash.study import sharing
from tests.browser import free_port
from tests.hosting import work
from tests.hosting.client import eventually, state
from tests.hosting.servers import at_home, celery_worker, enrol, gunicorn, redis
from tests.hosting.studies import add_study, files_of, upload
from tests.hosting.work import APP, STUDY, hold


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("redis"), free_port()
    url = f"redis://127.0.0.1:{port}/0"
    with ExitStack() as stack:
        with at_home(home):
            enrol("ana", "ben")
            add_study("a", "ben")
        found = SimpleNamespace(home=home, keys=Redis("127.0.0.1", port))
        found.start_redis = lambda: setattr(found, "redis", stack.enter_context(redis(port)))
        found.start_redis()
        found.workers = [stack.enter_context(celery_worker(home, url)) for _ in range(2)]
        found.ben = stack.enter_context(gunicorn(home, APP, HEATDASH_REDIS_URL=url)).client("ben")
        yield found


def start(lab, name):
    return {"job": lab.ben.done("test.start", STUDY, {"hold": name})["data"]}


def test_each_worker_takes_a_job_and_results_are_kept_in_redis(lab):
    jobs = [start(lab, "both") for _ in range(2)]
    eventually(lambda: len(work.runs(lab.home, "both")) == 2)
    parents = {psutil.Process(pid).ppid() for pid in work.runs(lab.home, "both")}
    assert parents == {worker.process.pid for worker in lab.workers}
    lab.ben.panel("test.outcome", jobs[0], until=lambda got: got["status"]["message"] == "Holding")
    lab.ben.done("job.cancel", STUDY, jobs[0])
    assert state(lab.ben.panel("test.outcome", jobs[0])) == "cancelled"
    work.release(lab.home, "both")
    assert lab.ben.panel("test.outcome", jobs[1])["lead"] == "both of 007"
    assert lab.keys.keys("heatdash:cache:*") and not (lab.home / "cache").exists()


def test_a_study_that_a_worker_imports_belongs_to_the_person(lab):
    view = {"data.upload": upload(lab.ben, "a.heatdash", lab.ben.act("data.pack", STUDY).content)}
    view |= lab.ben.done("data.save-complete", view, {"name": "new"})["view"]
    assert lab.ben.panel("data.saving", view)["data"] == {"open": "new"}
    with at_home(lab.home):
        assert sharing.read(lab.home / "studies/new").owner == people.named("ben").id


def test_damaged_entries_give_no_wrong_result(lab):
    right = lab.ben.panel("means.grid", STUDY)["figure"]
    for key in lab.keys.keys("heatdash:cache:*"):
        lab.keys.setrange(key, lab.keys.strlen(key) // 2, b"damage")
    assert lab.ben.panel("means.grid", STUDY)["figure"] == right


def test_while_redis_hangs_pages_answer_and_jobs_are_refused(lab):
    right = lab.ben.panel("means.grid", STUDY)["figure"]
    lab.redis.process.send_signal(signal.SIGSTOP)
    try:
        assert lab.ben.panel("means.grid", STUDY)["figure"] == right
        assert "Redis cannot" in lab.ben.act("test.start", STUDY, {"hold": "x"}).json()["problem"]
    finally:
        lab.redis.process.send_signal(signal.SIGCONT)


def test_when_redis_goes_away_jobs_fail_visibly_and_all_recovers_with_it(lab):
    before, right = files_of(lab.home / "studies"), lab.ben.panel("means.grid", STUDY)["figure"]
    running = [start(lab, "running") for _ in lab.workers]
    eventually(lambda: len(work.runs(lab.home, "running")) == 2)
    waiting = start(lab, "waiting")
    lab.redis.kill()

    assert lab.ben.panel("means.grid", STUDY)["figure"] == right
    assert "Redis cannot" in lab.ben.panel("test.held", STUDY | {"hold": "after"})["problem"]
    assert state(lab.ben.panel("test.outcome", waiting)) == "failed"
    work.release(lab.home, "running")
    for job in running:
        assert "Redis is away" in lab.ben.panel("test.outcome", job)["status"]["message"]
    assert files_of(lab.home / "studies") == before

    lab.start_redis()
    time.sleep(3)  # the cache pauses that long after a failure
    work.release(lab.home, "after")
    assert lab.ben.panel("test.held", STUDY | {"hold": "after"})["lead"] == "after of 007"
    assert work.runs(lab.home, "waiting") == []


def test_a_killed_workers_job_fails_visibly_and_runs_again_on_the_other(lab):
    view, job = hold(lab.ben, lab.home, "doomed")
    parent = psutil.Process(work.runs(lab.home, "doomed")[0]).ppid()
    next(worker for worker in lab.workers if worker.process.pid == parent).kill()
    assert "interrupted" in lab.ben.panel("test.held", view)["status"]["message"]
    work.release(lab.home, "doomed")
    lab.ben.done("job.forget", STUDY, {"job": job})
    assert lab.ben.panel("test.held", view)["lead"] == "doomed of 007"
