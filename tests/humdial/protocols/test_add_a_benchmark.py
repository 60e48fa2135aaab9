"""The files and commands of docs/add-a-benchmark.md, taken from the page."""

import json
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import soundfile

from challenge.domain.challenges import find_challenge
from challenge.protocol import find_protocol_warnings, parse_protocol
from humdial import plugins

PAGE = (Path(__file__).parents[3] / "docs" / "add-a-benchmark.md").read_text(encoding="utf-8")
# Each code block, under the last name in backticks before it.
BLOCKS = dict(re.findall(r"`([^`\n]+)`[^`]*?\n```\w+\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in ("challenge/readers/quiz.py", "judging/scorers/quiz.py"):
        module = ModuleType(path.removesuffix(".py").replace("/", "."))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(BLOCKS[path], vars(module))
    for table in ("READERS", "SCORERS"):
        monkeypatch.setitem(getattr(plugins, table), *re.findall(r'"(.+?)"', BLOCKS[table]))
    for name in ("quiz/questions.jsonl", "alpha/replies.jsonl", "quiz.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(BLOCKS[name], encoding="utf-8")
    for number in range(1, 5):
        soundfile.write(f"quiz/q{number}.wav", 0.3 * np.sin(np.arange(8000) / number), 16000)


def test_the_worked_benchmark_goes_from_its_files_to_a_verified_release(quiz, lab):
    commands = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    checked, measured, *_ = [lab.succeed(*line.replace("Quiz", "Lab").split()[1:]) for line in commands]
    assert "There is no reply to q4." in checked.stderr
    assert "options" not in checked.stderr
    table = json.loads(measured.stdout)
    assert [item["correct"] for item in table["items"]] == [1, 0, 1, 0]
    assert table["scenarios"][0]["correct"] == 0.5

    lab.challenge = find_challenge("Lab")
    lab.run()
    lab.export()
    assert lab.ranks == {"Alpha": (0.5, 1)}


def test_a_misspelt_option_of_the_new_scorer_is_named(quiz):
    (warning,) = find_protocol_warnings(parse_protocol(BLOCKS["quiz.toml"].replace("ignore_case", "ignorecase")))
    assert "tasks[1].options.ignorecase" in str(warning)
    assert "“ignore_case”" in str(warning)
