"""What `humdial.evaluate` asks of its own process, and the exchange with it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from challenge.common.problems import InputError, Problem
from scoring.domain.scorecards import Scorecard


class Request(BaseModel):
    name: str
    protocol_source: str
    testset: Path
    outputs: Path
    testset_options: dict[str, Any] = {}  # for the reader
    options: dict[str, Any] = {}  # the same for the outputs
    transcripts: bool = False
    sample: int | None = None
    seed: int = 0
    tasks: list[str] = []
    simulated: bool = False
    report: Path | None = None
    worst: int = 10
    problems: list[dict[str, Any]] = []  # found so far, for the scorecard


def send_request(request: Request, progress: bool, on_warnings: Callable[[list[Problem]], None]) -> Scorecard:
    """The caller's process stays free of Django, so this works in a notebook and inside another Django project."""
    environment = {
        **os.environ,
        # A researcher's own folder "scoring" in the current directory must not take the place of ours.
        "PYTHONSAFEPATH": "1",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]),
        "HUMDIAL_PARENT_PID": str(os.getpid()),
    }
    command = [sys.executable, "-m", "humdial.evaluation"]
    with tempfile.TemporaryFile() as sent, tempfile.TemporaryFile() as log:
        sent.write(json.dumps(request.model_dump(), default=os.fspath).encode())
        sent.seek(0)
        errors = None if progress else log
        with subprocess.Popen(command, env=environment, stdin=sent, stdout=subprocess.PIPE, stderr=errors) as child:
            try:
                for answer in map(json.loads, child.stdout or ()):
                    if "scorecard" in answer:
                        return Scorecard.from_evidence(answer["scorecard"])
                    if "errors" in answer:
                        raise InputError.of(map(Problem.from_json, answer["errors"]))
                    on_warnings([Problem.from_json(problem) for problem in answer["warnings"]])
                child.wait()
            finally:
                child.kill()
        log.seek(0)
        raise RuntimeError(
            f"The evaluation ended with status {child.returncode}.\n{log.read().decode(errors='replace')}"
        )
