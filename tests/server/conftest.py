import pytest

from pointjury.app import create_app
from tests.server.studies import make_study


@pytest.fixture
def launch(tmp_path):
    """launch(settings, ...) builds the study anew and gives its app, as a restart after `build` would."""
    apps = {}

    def start(settings="", name="study", **build):
        stop(name)
        apps[name] = create_app(make_study(tmp_path / name, settings, **build))
        apps[name].study = apps[name].extensions["pointjury"]
        return apps[name]

    def stop(name="study"):
        if name in apps:
            apps[name].study.jobs.close()
            apps.pop(name).study.store.close()

    start.stop = stop
    yield start
    for name in list(apps):
        stop(name)


@pytest.fixture
def app(launch):
    return launch()
