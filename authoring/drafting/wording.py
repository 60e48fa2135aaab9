"""Our prompts, topics, emotions and closing questions, which are in `wording.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from challenge.protocol import Settings, Task, Text

NEUTRAL = "neutral"


class LineWording(Settings):
    key: str  # in the model's reply
    holds: Text


class TaskWording(Settings):
    prompt: Text
    premise: Text | None = None  # what the model decides before it writes a dialogue
    hides_premise: bool = False  # no turn may state it
    upset: bool = False  # an event changes the emotion; otherwise one emotion lasts
    questions: dict[str, list[str]] = {}  # by language
    lines: dict[int, LineWording] = {}  # of a scenario, by number
    cue_asks: bool = False  # the cue is a question
    most_cue_words: int | None = None


class Wording(Settings):
    system: Text
    emotions: dict[str, Text]
    topics: dict[str, list[str]]
    users: dict[str, list[str]]
    brief: dict[str, Text]
    tasks: dict[str, TaskWording]


@cache
def load_wording() -> Wording:
    return Wording(**tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8")))


def wording_of(task: Task) -> TaskWording:
    """A task that HumDial does not have starts from its description in the protocol."""
    return load_wording().tasks.get(task.key) or TaskWording(prompt=task.description or task.title)


def emotion_title(label: str) -> Text:
    return load_wording().emotions.get(label) or Text({"en": label})
