"""Dialogues in which one turn is scored: which one that is, and what counts as the reply to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from challenge.common.tables.headers import Vocabulary
from challenge.readers.intake import ItemData

_NEUTRAL = Vocabulary({"neutral": ["中性", "中立"]})


def scored_turn(emotions: Sequence[str], rule: str) -> int | None:
    positions = [n for n, emotion in enumerate(emotions) if rule == "last" or not _NEUTRAL.find(emotion)]
    chosen = positions[1:2] if rule == "second-emotional" else positions[-1:]
    return chosen[0] if chosen else None


def with_each_turn_scored(item: ItemData) -> Iterator[ItemData]:
    """Copies of the item, one with each turn as the scored one. A team lacks the emotions that say which it is."""
    for position in range(len(item.content["turns"])):
        yield replace(item, content={**item.content, "scored_turn": position}, left_out=None)


def without_template(reply: str) -> str:
    return after_template(reply).strip()


def after_template(reply: str) -> str:
    """Some systems return their whole chat template; the reply is what follows its last `assistant` line."""
    return re.split(r"assistant\r?\n", reply)[-1]
