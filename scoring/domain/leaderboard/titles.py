"""The names that pages give to the plain strings in results."""

from challenge.common.problems import Message
from challenge.protocol import Fault
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.results import Note

FAULTS = {
    Fault.MISSING.value: Message("No reply"),
    Fault.WRONG_LANGUAGE.value: Message("Wrong language"),
    Fault.NO_TEXT.value: Message("Empty text"),
    Fault.NO_AUDIO.value: Message("No usable audio"),
}

SOURCES = {
    "judge": Message("Judge"),
    "raters": Message("Raters"),
    "scorer": Message("Measured"),
    "side-by-side": Message("Side-by-side test"),
}


def say_note(note: Note) -> str:
    """The note in the reader's language, with the languages' names in lists such as "zh, en" and "zh: 2, en: 1".

    Releases hold the codes and are verified against them, so they are replaced only here.
    """
    params = dict(note.message.params)
    for name in params.keys() & {"codes", "counts"}:
        entries = (entry.partition(":") for entry in params[name].split(", "))
        params[name] = ", ".join(language_title(code) + colon + count for code, colon, count in entries)
    return say(Message(note.message.template, **params))
