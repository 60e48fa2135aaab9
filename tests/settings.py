"""The real settings, with a throwaway home and none of the developer's own configuration."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

KEPT = ("HUMDIAL_REFERENCE_DATA", "HUMDIAL_TEST_")
for name in [name for name in os.environ if name.startswith("HUMDIAL_") and not name.startswith(KEPT)]:
    del os.environ[name]
os.environ.pop("CELERY_BROKER_URL", None)
os.environ.pop("EMAIL_URL", None)
os.environ["DATABASE_URL"] = os.environ.get("HUMDIAL_TEST_DATABASE_URL", "")
os.environ["HUMDIAL_HOME"] = tempfile.mkdtemp(prefix="humdial-test-")
atexit.register(shutil.rmtree, os.environ["HUMDIAL_HOME"], ignore_errors=True)
# The key decides where a rater's checks fall: see tests/fixtures/chance.py.
Path(os.environ["HUMDIAL_HOME"], "secret-key").write_text(os.environ.get("HUMDIAL_TEST_SEED", "0").center(64, "k"))
# Playwright keeps an event loop in the test's thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from humdial.settings import *  # noqa: E402, F403
from humdial.settings import DATABASES, HUMDIAL_HOME  # noqa: E402

DATABASES["default"]["TEST"] = {"MIGRATE": False}  # The tables come from the models, as a new installation's do.
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # On disk, so that threads and child processes share it.
    DATABASES["default"]["TEST"]["NAME"] = str(HUMDIAL_HOME / "test.sqlite3")
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 30
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
