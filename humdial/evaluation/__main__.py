"""The process behind `humdial.evaluate`. It reads a request on standard input, and answers with lines of JSON.

Its home is a folder of the cache, so it never opens the database, the store or the broker of a real installation.
"""

import json
import os
import sys
import threading
from pathlib import Path

import django

from challenge.common import environment
from challenge.common.problems import InputError, Message, Problem
from humdial.library.evaluation_request import Request
from judging.scorers.offline import SHARES_FOLDER_CACHE

OF_THE_INSTALLATION = ("DATABASE_URL", "CELERY_BROKER_URL", "HUMDIAL_STORE", "HUMDIAL_S3_BUCKET", "HUMDIAL_UPLOADS")


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Whatever a library or the worker prints must not pass for an answer.

    def answer(**values: object) -> None:
        answers.write(json.dumps(values) + "\n")

    def warn(problems: list[Problem]) -> None:
        answer(warnings=[problem.to_json() for problem in problems])

    request = Request.model_validate(json.load(sys.stdin))
    try:
        _move_home()
        django.setup()
        from humdial.evaluation.workbench import evaluate_on_workbench
        from humdial.worker.process import exit_with_parent

        threading.Thread(target=exit_with_parent, daemon=True).start()
        answer(scorecard=evaluate_on_workbench(request, warn).evidence_json())
    except InputError as error:
        answer(errors=[problem.to_json() for problem in error.problems])
    except OSError as error:
        cause = Message("This file cannot be used: %(detail)s.", detail=error.strerror or str(error))
        answer(errors=[Problem("error", cause, str(error.filename or "")).to_json()])
    except KeyboardInterrupt:
        sys.exit(1)


def _move_home() -> None:
    cache = Path(environment.cache_folder()).resolve()
    for name in OF_THE_INSTALLATION:
        os.environ.pop(name, None)
    os.environ.update(
        {
            "DJANGO_SETTINGS_MODULE": "humdial.settings",
            "HUMDIAL_HOME": str(cache / "evaluations"),
            "HUMDIAL_CACHE": str(cache),
            SHARES_FOLDER_CACHE: "1",
        }
    )


if __name__ == "__main__":
    main()
