"""All that is decided before a model is asked: topic, turns, speakers and emotions. The model gives only words."""

import random
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from authoring.assembly.rules import DUPLEX, Scenario, scenario_of
from authoring.drafting.wording import NEUTRAL, load_wording, wording_of
from challenge.protocol import Protocol, Task
from challenge.readers.dialogues.records import task_options

TURNS = (3, 4, 5)  # of a dialogue, with its closing question
SYSTEM = "system"  # the name of the prompt that all tasks share; the others are named by their task
KEYS = {"user": "user_request", "other": "other_person_to_user"}  # of a line with no key of its own


class Material(BaseModel):
    """What the scripts of one language are drafted from."""

    topics: list[str]
    emotions: list[str]
    prompts: dict[str, str]
    questions: dict[str, list[str]]  # by task; with none, the model writes the closing question


class Slot(BaseModel):
    """One line of a script. It has its words already, or the model writes each of its parts."""

    speaker: str = "user"
    emotion: str = ""
    text: str = ""
    parts: dict[str, str] = {}  # a key of the reply, and what it is to hold; a pause lies between two parts


class Outline(BaseModel):
    language: str
    task: str
    topic: str
    user: str
    premise: str  # what the model is to decide first, if anything
    slots: list[Slot]


def drafted_tasks(protocol: Protocol) -> list[Task]:
    """A task that scores an emotional turn, as Track I's third does, takes the other tasks' dialogues."""
    own = [task for task in protocol.tasks if protocol.reader == DUPLEX or task_options(task).scored_turn == "last"]
    return own or list(protocol.tasks)


def default_material(protocol: Protocol, language: str) -> Material:
    wording, tasks = load_wording(), {task.key: wording_of(task) for task in protocol.tasks}
    return Material(
        topics=wording.topics.get(language, wording.topics["en"]),
        emotions=[label for label in wording.emotions if label != NEUTRAL],
        prompts={SYSTEM: wording.system.pick(language)} | {key: t.prompt.pick(language) for key, t in tasks.items()},
        questions={key: each.questions.get(language, []) for key, each in tasks.items()},
    )


class Outliner:
    """Outlines scripts of one language and task. Each gets what the set has least of, so that gaps close."""

    def __init__(self, protocol: Protocol, language: str, task: Task, material: Material, dice: random.Random) -> None:
        self.language, self.task, self.material, self.dice = language, task, material, dice
        self.scenario, self.wording = scenario_of(protocol, task.key), wording_of(task)
        self.topics: Counter[str] = Counter()
        self.emotions: Counter[str] = Counter()  # turns
        self.lengths: Counter[int] = Counter()

    def count(self, topic: str, emotions: Sequence[str]) -> None:
        """Takes note of a script that the set has already."""
        self.topics[topic] += 1
        self.emotions.update(emotions)
        self.lengths[len(emotions)] += 1

    def next(self) -> Outline:
        users, premise = load_wording().users, self.wording.premise
        outline = Outline(
            language=self.language,
            task=self.task.key,
            topic=self._rarest(self.material.topics, self.topics)[0],
            user=self.dice.choice(users.get(self.language, users["en"])),
            premise=premise.pick(self.language) if premise else "",
            slots=self._scenario(self.scenario) if self.scenario else self._dialogue(),
        )
        self.count(outline.topic, [slot.emotion for slot in outline.slots])
        return outline

    def _dialogue(self) -> list[Slot]:
        length = min(self.dice.sample(TURNS, len(TURNS)), key=self.lengths.__getitem__)
        rarest = self._rarest(self.material.emotions, self.emotions)
        emotions, upset = [rarest[0]] * (length - 1), None
        if self.wording.upset:
            upset = self.dice.randrange(1, len(emotions))
            before, after = self.dice.sample(rarest[:2], 2)
            emotions = [before] * upset + [after] * (len(emotions) - upset)
        slots = []
        for position, emotion in enumerate(emotions):
            title = load_wording().emotions.get(emotion)
            brief = self._brief("upset" if position == upset else "turn").format(
                number=position + 1, emotion=title.pick(self.language) if title else emotion
            )
            slots.append(Slot(emotion=emotion, parts={f"turn{position + 1}": brief}))
        if questions := self.material.questions.get(self.task.key):
            return [*slots, Slot(emotion=NEUTRAL, text=self.dice.choice(questions))]
        return [*slots, Slot(emotion=NEUTRAL, parts={"question": self._brief("question")})]

    def _scenario(self, scenario: Scenario) -> list[Slot]:
        if scenario.event is None:
            return [Slot(parts={name: self._brief(name) for name in ("before_pause", "after_pause")})]
        slots = []
        for number, role in enumerate(scenario.roles, 1):
            own = self.wording.lines.get(number)
            key, holds = (own.key, own.holds.pick(self.language)) if own else (KEYS[role], self._brief(role))
            slots.append(Slot(speaker=role, parts={f"line{number}_{key}": holds}))
        return slots

    def _rarest(self, choices: list[str], used: Counter[str]) -> list[str]:
        return sorted(self.dice.sample(choices, len(choices)), key=used.__getitem__)

    def _brief(self, name: str) -> str:
        return load_wording().brief[name].pick(self.language)
