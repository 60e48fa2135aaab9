"""Finding each line's recording in a folder or a ZIP, and reading its speech."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from authoring.assembly.scripts import BREAK_MARK, LineData, ScriptData
from authoring.assembly.speech import LEAST_ABOVE_NOISE, RATE, Speech, count_clipped, find_speech, to_mono
from authoring.assembly.table import Spellings
from challenge.audio.decoders import Samples
from challenge.audio.decoding import decode_sound
from challenge.audio.names import audio_stem, find_possible_audio, has_audio_suffix
from challenge.common import limits
from challenge.common.names import fold, fold_loosely
from challenge.common.packages import Member, Package
from challenge.common.problems import InputError, Message, Problem, Report, Severity
from challenge.protocol import Protocol
from challenge.readers.intake import ItemId

LineId = tuple[ItemId, int]
_NAME = re.compile(r"(?P<item>.+)_\s*(?P<line>\d{1,9})\s*", re.DOTALL)
_QUIET_PEAK = 10 ** (-40 / 20)
_LONG_PAUSE = 1.5  # seconds; what lies beyond one is often a slate, a cough or a door
_TURN_MARGIN = 0.1  # seconds


class Recording(NamedTuple):
    name: str  # in messages
    read: Callable[[], bytes]
    identity: Hashable  # the same for all lines that share it


@dataclass(frozen=True)
class Performance:
    """A line's recording at RATE, and where its speech lies."""

    line: LineData
    samples: Samples
    speech: Speech

    def words(self) -> Samples:
        """Only the speech, as an annotation times it."""
        return self._cut(self.speech.start, self.speech.end)

    def turn(self) -> Samples:
        """With its sighs and gasps, which carry emotion, and a moment of the room on each side."""
        (start, end), room = self.speech.with_breaths, round(_TURN_MARGIN * RATE)
        return self._cut(max(start - room, 0), min(end + room, len(self.samples)))

    def _cut(self, start: int, end: int) -> Samples:
        """Its very ends fade, so as not to click."""
        part, fade = self.samples[start:end].copy(), np.linspace(0, 1, RATE // 200, dtype=np.float32)
        if start > 0:
            part[: len(fade)] *= fade
        if end < len(self.samples):
            part[-len(fade) :] *= fade[::-1]
        return part / np.float32(max(1, np.abs(part).max()))


def find_recordings(
    package: Package,
    protocol: Protocol,
    scripts: Sequence[ScriptData],
    report: Report,
    *,
    optional: Callable[[ScriptData], bool] = lambda script: False,
) -> dict[LineId, Recording]:
    """Reports missing, ambiguous and extra files. The lines of an `optional` script need not have a recording."""
    index = _Index(package, protocol, scripts)
    candidates = {(script.id, line.number): index.named(script, line) for script in scripts for line in script.lines}
    said: dict[Member, set[tuple[str, ...]]] = defaultdict(set)
    for script, line in _lines(scripts):
        for member in candidates[script.id, line.number]:
            said[member].add(_utterance(script, line))

    found: dict[LineId, Recording] = {}
    taken: dict[Member, tuple[ScriptData, LineData]] = {}
    for script, line in _lines(scripts):
        members = candidates[script.id, line.number]
        if len(members) > 1 or any(len(said[member]) > 1 for member in members):
            members = index.placed(members, script)
        name, place = f"{script.item}_{line.number}", script.place(line)
        if not members:
            if not optional(script):
                report.error(
                    "This line has no recording. It should be named %(name)s.wav, or have another audio ending.",
                    name=name,
                    **place,
                )
        elif len(members) > 1:
            report.error(
                "Several files could be this line's recording: %(files)s. Keep one, or put each in a folder named for "
                "its language and task.",
                files=", ".join(map(str, members[:5])),
                **place,
            )
            taken.update(dict.fromkeys(set(members) - set(taken), (script, line)))
        elif _utterance(*(first := taken.setdefault(members[0], (script, line)))) != _utterance(script, line):
            report.error(
                "%(name)s could be the recording of this line, or of the one in %(language)s and %(task)s. Rename an "
                "item, or put each recording in a folder named for its language and task.",
                name=str(members[0]),
                language=first[0].language,
                task=first[0].task,
                **place,
            )
        else:
            (member,) = members
            found[script.id, line.number] = Recording(str(member), partial(_read, package, member), member)
    for member in package.members:
        if has_audio_suffix(member) and member not in taken:
            report.warning("This file is left out, as no line has it as its recording <item>_<line>.", file=str(member))
    return found


def read_performance(script: ScriptData, line: LineData, recording: Recording, report: Report) -> Performance | None:
    """None if the recording cannot be used. Each problem names the table's line and the file."""

    def tell(severity: Severity, cause: Message) -> None:
        message = Message("%(name)s: %(cause)s", name=recording.name, cause=cause)
        report.add([Problem(severity, message, **script.place(line))])

    try:
        sound = decode_sound(recording.read())
    except InputError as error:
        tell("error", error.message)
        return None
    samples = to_mono(sound)
    speech = find_speech(samples)
    if speech is None:
        tell("error", Message("The recording is silent, or holds only noise. Record the line again."))
        return None
    for warning in sound.warnings:
        tell("warning", warning)
    if count := count_clipped(sound.samples):
        tell("warning", Message("The recording is clipped (%(count)s samples), so it sounds distorted.", count=count))
    if np.abs(samples).max() < _QUIET_PEAK:
        tell("warning", Message("The recording is very quiet, so a system may not hear it."))
    elif speech.above_noise < LEAST_ABOVE_NOISE:
        tell("warning", Message("The recording is noisy, so the start and end of its speech are uncertain."))
    if speech.longest_pause > _LONG_PAUSE and not BREAK_MARK.search(line.text):
        cause = Message(
            "It has a silence of %(seconds)s s between two sounds. If one is not part of the line, cut it out.",
            seconds=f"{speech.longest_pause:.1f}",
        )
        tell("warning", cause)
    return Performance(line, samples, speech)


class _Index:
    """A package's audio files by item and line, and what their folders say about them."""

    def __init__(self, package: Package, protocol: Protocol, scripts: Sequence[ScriptData]) -> None:
        self._spellings = Spellings(protocol)
        self._items = {script.item for script in scripts}
        self._files: dict[tuple[str, int], list[tuple[str, Member]]] = defaultdict(list)
        possible = set(find_possible_audio(package.members))
        for member in package.members:
            name = _NAME.fullmatch(audio_stem(member.path))
            if name and (has_audio_suffix(member) or member in possible):
                self._files[fold_loosely(name["item"]), int(name["line"])].append((name["item"], member))

    def named(self, script: ScriptData, line: LineData) -> list[Member]:
        """The files with exactly this item's name, or else those with nearly its name and no other item's."""
        files = self._files.get((fold_loosely(script.item), line.number), [])
        exact = [member for item, member in files if item == script.item]
        return exact or [member for item, member in files if item not in self._items]

    def placed(self, members: list[Member], script: ScriptData) -> list[Member]:
        """Those whose folders name no other language, task or split than the script's."""
        spellings = self._spellings
        wanted = [(spellings.language, script.language), (spellings.task, script.task), (spellings.split, script.split)]

        def fits(member: Member) -> bool:
            folders = member.path.parent.parts[::-1]
            return all(next(filter(None, map(read, folders)), own) == own for read, own in wanted if own)

        return list(filter(fits, members))


def _lines(scripts: Sequence[ScriptData]) -> Iterable[tuple[ScriptData, LineData]]:
    return ((script, line) for script in scripts for line in script.lines)


def _utterance(script: ScriptData, line: LineData) -> tuple[str, ...]:
    """Lines that agree in this may share a recording, as when task 3 is taken from the dialogues of task 1."""
    return script.language, fold(line.text), fold(line.emotion), fold(line.person)


def _read(package: Package, member: Member) -> bytes:
    if member.size > limits.AUDIO_FILE_BYTES:
        limit = limits.AUDIO_FILE_BYTES // limits.MB
        raise InputError("An audio file may be at most %(limit)s MB.", file=str(member), limit=limit)
    return b"".join(package.chunks(member))
