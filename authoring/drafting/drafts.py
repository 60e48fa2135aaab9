"""Asking a model for the words of one outline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf.locale import LANG_INFO

from authoring.assembly.scripts import BREAK, BREAK_MARK, LineData
from authoring.drafting.outlines import SYSTEM, Outline
from authoring.drafting.wording import load_wording
from challenge.common.problems import InputError
from challenge.common.text import storable_text
from challenge.services.completions import Completion
from challenge.services.loose_json import last_object
from judging.llm.dialect import Question
from judging.llm.parsing import without_thinking
from judging.llm.prompts import object_schema

PREMISE = "premise"
TEMPERATURE = 0.8  # A judge's own is usually 0, which would write the same script again and again.


@dataclass(frozen=True)
class Draft:
    lines: tuple[LineData, ...]
    premise: str


def write_question(outline: Outline, prompts: Mapping[str, str], parameters: Mapping[str, Any]) -> Question:
    """The keys stand in the prompt as well as in the schema, as some servers take no schema."""
    brief = {name: text.pick(outline.language) for name, text in load_wording().brief.items()}
    language = LANG_INFO.get(outline.language, {}).get("name", outline.language)
    keys = "\n".join(f'- "{key}": {holds}' for key, holds in _keys(outline).items())
    parts = (
        prompts[outline.task],
        brief["topic"].format(topic=outline.topic, user=outline.user),
        f"{brief['reply'].format(language=language)}\n{keys}",
    )
    schema = object_schema(**{key: {"type": "string"} for key in _keys(outline)})
    varied = {name: value for name, value in parameters.items() if name != "seed"} | {"temperature": TEMPERATURE}
    return Question(prompts[SYSTEM], parts, schema, varied)


def read_draft(outline: Outline, completion: Completion) -> Draft:
    """Raises InputError unless the reply has text under every key."""
    keys = _keys(outline)
    found = last_object(without_thinking(completion.text), lambda value: all(_words(value.get(key)) for key in keys))
    if found is None and completion.cut_off:
        raise InputError("The model's reply was cut off before the script was complete.")
    if found is None:
        raise InputError("The model's reply does not hold every line of the script.")
    lines = []
    for number, slot in enumerate(outline.slots, 1):
        text = slot.text or f" {BREAK} ".join(_words(found[key]) for key in slot.parts)
        lines.append(LineData(number, slot.speaker, text, slot.emotion))
    return Draft(tuple(lines), _words(found[PREMISE]) if outline.premise else "")


def _keys(outline: Outline) -> dict[str, str]:
    premise = {PREMISE: outline.premise} if outline.premise else {}
    return premise | {key: holds for slot in outline.slots for key, holds in slot.parts.items()}


def _words(value: object) -> str:
    """Where a pause lies is for the outline to say."""
    return " ".join(BREAK_MARK.sub(" ", storable_text(value)).split()) if isinstance(value, str) else ""
