"""A session with no window and no threads: work is done when the test says so."""

import pytest

from inspector.core.errors import InputError
from inspector.core.progress import keep_going
from inspector.files.opened_sample import open_set
from inspector.session.events import Event
from inspector.session.session import Session
from inspector.session.startup import resolve
from inspector.session.state import Workspace
from tests.reviewing.helpers import cut_roads


class PatientWorker:
    def __init__(self):
        self.finished = Event()
        self.task = None
        self.submitted = 0

    @property
    def busy(self):
        return self.task is not None

    def submit(self, work, deliver, fail=None, delay_seconds=0):
        self.task = work, deliver, fail
        self.submitted += 1

    def cancel(self):
        self.task = None

    def run(self):
        task = work, deliver, fail = self.task
        try:
            for news in work(keep_going):
                if self.task is task:
                    deliver(news)
        except InputError as error:
            fail(error)
        if self.task is task:
            self.task = None
            self.finished.emit()


class Services(dict):
    """A worker factory and preferences."""

    def __init__(self):
        self.workers = {}

    def create(self, name, background=False):
        return self.workers.setdefault(name, PatientWorker())

    def get(self, key, default=""):
        return super().get(key, default)

    def set(self, key, value):
        self[key] = value

    def run(self):
        while busy := [worker for worker in self.workers.values() if worker.busy]:
            busy[0].run()


@pytest.fixture
def start():
    def start(source=None, **options):
        startup = resolve(source, options)
        data = startup.data_set()
        view = startup.view(data)
        services = Services()
        session = Session(open_set(data, view.settings, view.sample), view, services, services)
        session.run = services.run
        session.workers = services.workers
        session.begin(startup.review)
        session.run()
        return session

    return start


@pytest.fixture
def labels(tmp_path):
    return cut_roads(tmp_path / "work")


@pytest.fixture
def review(start):
    def review(*source, **options):
        session = start(*source, **options)
        session.set_workspace(Workspace.REVIEW)
        session.run()
        return session

    return review
