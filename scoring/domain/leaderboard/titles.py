"""The names that pages give to the plain strings in results."""

from challenge.common.problems import Message
from challenge.protocol import Fault

FAULTS = {
    Fault.MISSING.value: Message("No reply"),
    Fault.WRONG_LANGUAGE.value: Message("Wrong language"),
    Fault.NO_TEXT.value: Message("Empty text"),
    Fault.NO_AUDIO.value: Message("No usable audio"),
}

SOURCES = {"judge": Message("Judge"), "raters": Message("Raters"), "scorer": Message("Measured")}
