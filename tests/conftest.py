import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.fixtures.chance",
    "tests.fixtures.challenges",
    "tests.fixtures.browser",
    "tests.fixtures.processes",
    "tests.fixtures.judges",
    "tests.fixtures.live_systems",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", deadline=None, max_examples=5000, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
gc.set_threshold(20_000)  # At the default, looking for garbage takes a twentieth of the time.


def pytest_collection_modifyitems(items):
    """The journeys are by far the longest, and one that started late would keep the run waiting for it."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/journeys/"))


def pytest_collection_finish():
    """The modules that are loaded by now stay to the end, so the garbage collector need not walk them again."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With HUMDIAL_TEST_STRICT, as in CI, a test that lacks its browser, server or data fails instead of skipping."""
    report = yield
    if report.skipped and os.environ.get("HUMDIAL_TEST_STRICT") and not item.get_closest_marker("optin"):
        report.outcome = "failed"
        report.longrepr = f"Skipping is not allowed here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Commands that open the test's database must find that it needs no migration."""
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with django_db_blocker.unblock():
        executor = MigrationExecutor(connection)
        for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
            executor.record_migration(migration)


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in the thread."""
    from django.utils import translation

    translation.activate("en")


@pytest.fixture(autouse=True)
def no_earlier_inputs():
    """The archive of a test set's inputs is named by row ids, which the next test may use again."""
    from django.conf import settings

    shutil.rmtree(settings.MEDIA_ROOT / "cache" / "inputs", ignore_errors=True)
