"""What a file's path says about it: language, scenario, item and role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from challenge.audio.names import audio_stem, find_possible_audio, has_audio_suffix
from challenge.common.packages import Member, Package
from challenge.common.problems import Report
from challenge.common.tables.headers import normalise
from challenge.protocol import Protocol
from challenge.readers.duplex.options import DuplexOptions

_NAME = re.compile(
    r"(?P<clean>clean_)?(?P<key>.+?)(?P<output>_output)?(_sentence|_timestamp)?", re.IGNORECASE | re.DOTALL
)


@dataclass
class Recording:
    """The files of one folder that share a name: the audio, and the JSON files that describe it."""

    folder: PurePosixPath
    key: str
    is_clean: bool
    is_output: bool
    audio: list[Member] = field(default_factory=list)
    documents: list[Member] = field(default_factory=list)

    @property
    def file(self) -> str:
        return str([*self.audio, *self.documents][0])

    def only_audio(self, report: Report) -> Member | None:
        """The recording's audio file. Two of them are an error, since either could be the one that is meant."""
        if len(self.audio) > 1:
            report.error("The same recording is also at %(other)s.", file=self.file, other=str(self.audio[1]))
            return None
        return self.audio[0]


def find_recordings(members: Sequence[Member]) -> list[Recording]:
    recordings: dict[tuple[PurePosixPath, str, bool, bool], Recording] = {}
    audio = set(find_possible_audio(members))
    for member in members:
        is_document = member.path.suffix.lower() == ".json"
        name = _NAME.fullmatch(member.path.stem if is_document else audio_stem(member.path))
        if name and (is_document or member in audio):
            identity = (member.path.parent, name["key"], bool(name["clean"]), bool(name["output"]))
            recording = recordings.setdefault(identity, Recording(*identity))
            (recording.documents if is_document else recording.audio).append(member)
    # A file with an unknown ending counts only where its name or an annotation says that it is a recording.
    return [
        each
        for each in recordings.values()
        if each.is_output or each.is_clean or each.documents or any(map(has_audio_suffix, each.audio))
    ]


class Layout:
    """Knows a protocol's folder names, in every spelling."""

    def __init__(self, protocol: Protocol) -> None:
        options = DuplexOptions.model_validate(protocol.reading)
        self._scenarios = {
            normalise(name): task.key
            for task in protocol.tasks
            for name in [task.key, *options.shape(task.key).folders]
        }
        self._languages = {
            name.casefold(): code
            for code in protocol.languages
            for name in [code, *options.language_names.get(code, [])]
        }
        self._only_language = protocol.languages[0] if len(protocol.languages) == 1 else None

    def scenario_named(self, name: str) -> str | None:
        return self._scenarios.get(normalise(name))

    def locate(self, package: Package, folder: PurePosixPath) -> tuple[str | None, str | None]:
        """A folder's language and scenario. The innermost name that tells one decides."""
        names = [*_outer_names(package), *folder.parts]
        return self.language_of(names), next(filter(None, map(self.scenario_named, reversed(names))), None)

    def language_of(self, folders: Sequence[str]) -> str | None:
        return next(filter(None, map(self._language_in, reversed(folders))), self._only_language)

    def _language_in(self, name: str) -> str | None:
        named = {self._languages[word] for word in re.split(r"[\W_]+", name.casefold()) if word in self._languages}
        return named.pop() if len(named) == 1 else None


def _outer_names(package: Package) -> Sequence[str]:
    """A package may be a single language's or scenario's folder, which is then named from outside."""
    return [package.path.resolve().parent.name, package.name] if package.path.is_dir() else [package.folder_name]
