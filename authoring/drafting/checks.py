"""What code can tell of a script's quality. The rest is for its reviewer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from authoring.assembly.rules import check_script, scenario_of
from authoring.assembly.scripts import BREAK_MARK, LineData, ScriptData
from authoring.drafting.outlines import TURNS
from authoring.drafting.wording import TaskWording, load_wording, wording_of
from challenge.common.problems import Message, Problem, Report
from challenge.protocol import Protocol
from challenge.readers.dialogues.records import task_options
from challenge.readers.language import is_wrong_language
from judging.maths.likeness import tokens_of

MOST_WORDS = 100  # or Chinese characters: about half a minute of speech
FEWEST_WORDS = 3  # in any line but a cue
ECHO = 0.7  # the share of a text's pairs of words that another must hold to count as saying it again
_NOT_SPOKEN = re.compile(
    r"[\[\]{}<>*【】]|[(（].*[)）]|^(user|assistant|speaker|turn|line|用户|助手|旁人)\s*\d*\s*[:：]|[:：]$",
    re.IGNORECASE,
)
_QUESTION = re.compile("[?？؟]")
_ABOUT_THE_USER = re.compile(r"^(the user|用户)", re.IGNORECASE)


def find_faults(protocol: Protocol, script: ScriptData, premise: str = "") -> Report:
    """An error keeps the script from being approved. A warning is for the reviewer to weigh."""
    check_script(protocol, script, report := Report())
    if not report.errors:
        report.add(Problem("warning", doubt) for doubt in _doubts(protocol, script, premise))
    return report


def _doubts(protocol: Protocol, script: ScriptData, premise: str) -> Iterator[Message]:
    task = protocol.task(script.task)
    scenario, wording = scenario_of(protocol, script.task), wording_of(task)
    for position, line in enumerate(script.lines):
        is_cue = scenario is not None and position == scenario.event
        yield from _doubts_of_line(line, script.language, wording, is_cue)
        if any(_echoes(line.text, earlier.text) for earlier in script.lines[:position]):
            yield Message("Line %(number)s repeats an earlier line.", number=line.number)
        if wording.hides_premise and _echoes(line.text, premise):
            yield Message("Line %(number)s states the cause, which should only be implied.", number=line.number)
    if scenario is None:
        if len(script.lines) not in TURNS:
            yield Message("A dialogue should have three to five turns.")
        if task_options(task).scored_turn == "last" and not _QUESTION.search(script.lines[-1].text):
            yield Message("The last turn should be the user's question.")
        if wording.upset and len({line.emotion for line in script.lines[:-1]}) < 2:
            yield Message("The emotion should change before the question.")
    elif scenario.event is None and re.search(r"(?<!\.)[.?!。？！]$", BREAK_MARK.split(script.lines[0].text)[0]):
        yield Message("The sentence is complete before the pause, so a system would be right to answer.")


def _doubts_of_line(line: LineData, language: str, wording: TaskWording, is_cue: bool) -> Iterator[Message]:
    text = BREAK_MARK.sub(" ", line.text)
    words = tokens_of([text])
    briefs = [*load_wording().brief.values(), *(each.holds for each in wording.lines.values())]
    if is_wrong_language(text, language):
        yield Message("Line %(number)s is not in the script's language.", number=line.number)
    if len(words) > ((is_cue and wording.most_cue_words) or MOST_WORDS):
        yield Message("Line %(number)s is too long.", number=line.number)
    elif len(words) < (1 if is_cue else FEWEST_WORDS):
        yield Message("Line %(number)s is too short.", number=line.number)
    if is_cue and wording.cue_asks and not _QUESTION.search(text):
        yield Message("Line %(number)s should be a question.", number=line.number)
    is_copied = any(_echoes(text, brief.pick(language)) for brief in briefs)
    if is_copied or _NOT_SPOKEN.search(text) or _ABOUT_THE_USER.match(text):
        yield Message("Line %(number)s holds a direction or a label, which nobody would say.", number=line.number)


def _echoes(text: str, source: str) -> bool:
    pairs = _pairs(source)
    return bool(pairs) and len(pairs & _pairs(text)) >= ECHO * len(pairs)


@lru_cache(maxsize=100)
def _pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(tokens_of([text])))
