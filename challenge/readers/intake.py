"""Reads a package into plain items and responses, with no database. `import`, `check` and `measure` all use it."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import IO, Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import BaseModel

from challenge.audio.channels import Choice, channels_differ, choose_channel, parse_channel
from challenge.audio.decoding import AudioFacts, Sound, decode_sound
from challenge.audio.names import PLAIN_SUFFIXES
from challenge.audio.wav import write_wav
from challenge.common import limits, registry
from challenge.common.packages import Member, Package
from challenge.common.problems import InputError, Message, Problem, Report, Severity
from challenge.common.text import count_json_values, digest_of, json_records, refuse_many_values
from challenge.protocol import Fault, Protocol, Settings
from challenge.protocol.validation_messages import Mistake
from challenge.readers.content import AudioByRole, AudioRef, ItemContent, ResponseContent
from challenge.readers.datasheet import SYNTHETIC, VOICE_TAG, is_synthetic
from challenge.readers.drive_record import find_drive_problems, read_drive_record

T = TypeVar("T")
PackageKind = Literal["testset", "submission", "team_upload"]


class ItemId(NamedTuple):
    language: str
    task: str
    key: str


@dataclass
class ItemData:
    """One test case, as a reader gives it."""

    language: str
    task: str
    key: str
    content: ItemContent
    audio: AudioByRole = field(default_factory=dict)
    tags: dict[str, Any] = field(default_factory=dict)  # what results can be broken down by
    left_out: Message | None = None  # why no team is scored on it
    secrets: dict[str, Any] = field(default_factory=dict)  # drawn at import, like blind names; never exported

    @property
    def id(self) -> ItemId:
        return ItemId(self.language, self.task, self.key)

    @property
    def digest(self) -> str:
        return digest_of([*self.id, self.content, self.audio, self.tags, self.left_out is not None])


@dataclass
class ResponseData:
    """A system's answer to one item. It holds only what is scored, as any change makes it a new reply."""

    item: ItemId
    content: ResponseContent = field(default_factory=lambda: ResponseContent())
    audio: AudioByRole = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    @property
    def digest(self) -> str:
        # Space around a reply does not make it another reply.
        content = {key: value for key, value in self.content.items() if key != "unstripped"}
        return digest_of([content, self.audio, sorted(self.faults)])


@dataclass(frozen=True, slots=True)
class Audio:
    sha256: str
    facts: AudioFacts

    @property
    def ref(self) -> AudioRef:
        return {"sha256": self.sha256, "seconds": round(self.facts.seconds, 4)}


@dataclass(frozen=True)
class InputFile:
    """One file of what teams download: either its bytes, or the hash of stored audio."""

    name: str
    data: bytes = b""
    sha256: str = ""


@dataclass
class Intake:
    """A package being read, with its report."""

    package: Package
    report: Report = field(default_factory=Report)
    options: dict[str, Any] = field(default_factory=dict)  # the importer's choices, such as {"transcripts": True}
    keep: Callable[[str, IO[bytes]], None] | None = None  # stores audio
    on_progress: Callable[[int, int], None] = lambda done, total: None
    sources: dict[str, Member] = field(default_factory=dict)  # by hash, all audio read so far
    open_input: Callable[[str], AbstractContextManager[IO[bytes]]] | None = None  # the test set's audio, by hash
    _rewritten: dict[str, int | None] = field(default_factory=dict)  # by hash, the channel that was taken
    _rewritten_bytes: int = 0
    _record_bytes: int = 0
    _record_values: int = 0

    @property
    def from_team(self) -> bool:
        """Whether a team sent the package, and so will read the report."""
        return bool(self.options.get("from_team"))

    def records(self, member: Member) -> Iterator[tuple[int, dict[str, Any]]]:
        """The objects of a JSON Lines file or of a JSON list, each with its line."""
        text = ""
        with self.report.catching():
            if not (text := self.package.read_text(member)).strip():
                self.report.warning("The file is empty.", file=str(member))
        self._record_bytes += member.size
        self._record_values += count_json_values(text)
        if self._record_bytes > limits.RECORD_BYTES:
            limit = limits.RECORD_BYTES // limits.MB
            raise InputError(
                "A package may hold at most %(limit)s MB of JSON Lines.", file=self.package.name, limit=limit
            )
        refuse_many_values(self._record_values, str(member))
        return json_records(text, str(member), self.report)

    def track(self, steps: Sequence[T]) -> Iterator[T]:
        """Yields the steps and reports the progress. A reader wraps its long loop in this."""
        for done, step in enumerate(steps):
            self.on_progress(done, len(steps))
            yield step
        self.on_progress(len(steps), len(steps))

    def audio(self, member: Member, severity: Severity = "error") -> Audio | None:
        """Checks and stores a user's speech. If it is no usable audio, says so in the report and returns None."""

        def warn_of_mixing(sound: Sound) -> Choice:
            return Choice(None, Message("The channels differ, and are mixed.") if channels_differ(sound) else None)

        return self.take_audio(member, severity, warn_of_mixing)

    def output(self, member: Member, heard: AudioRef | None = None) -> Audio | None:
        """Checks and stores a system's speech. A channel that holds the input `heard` is left out."""
        wanted = parse_channel(self.options.get("channel"))
        return self.take_audio(
            member, "warning", lambda sound: choose_channel(sound, wanted, lambda: self.input(heard))
        )

    def input(self, heard: AudioRef | None) -> Sound | None:
        """Decodes a recording of the test set. Returns None where the test set's audio is not available."""
        if heard is None or self.open_input is None:
            return None
        with self.open_input(heard["sha256"]) as content:
            return decode_sound(content.read())

    def take_audio(
        self, member: Member, severity: Severity, choose: Callable[[Sound], Choice] = lambda sound: Choice()
    ) -> Audio | None:
        """Checks and stores audio. A file that is irregular, or of which one channel is chosen, is rewritten as WAV.

        Later steps then need no special cases, and two readings of one file never share a hash in a cache.
        """
        data = b"".join(self.package.chunks(member)) if member.size <= limits.AUDIO_FILE_BYTES else b""
        try:
            _refuse_large_audio(member)
            sound = decode_sound(data)
        except InputError as error:
            self.report.add([Problem(severity, error.message, str(member))])
            return None
        choice = choose(sound)
        if choice.channel is not None and choice.channel >= sound.samples.shape[1]:
            self.report.error("The audio has no channel %(channel)s.", file=str(member), channel=choice.channel + 1)
            return None
        for warning in filter(None, [*sound.warnings, choice.warning]):
            self.report.warning(warning.template, file=str(member), **warning.params)
        sound = sound.channel(choice.channel)
        if not sound.plain:
            data = self._rewrite(sound)
        audio = Audio(hashlib.sha256(data).hexdigest(), sound.facts)
        if self.keep and not self.report.errors:
            self.keep(audio.sha256, io.BytesIO(data))
        self.sources[audio.sha256] = member
        if not sound.plain:
            self._rewritten[audio.sha256] = choice.channel
        return audio

    def open_audio(self, sha256: str) -> AbstractContextManager[IO[bytes]]:
        """Opens the audio with this hash, exactly as it was given to `keep`."""
        member = self.sources[sha256]
        if sha256 not in self._rewritten:
            return self.package.open(member)
        sound = decode_sound(b"".join(self.package.chunks(member))).channel(self._rewritten[sha256])
        return io.BytesIO(write_wav(sound.samples, sound.rate))

    def audio_suffix(self, sha256: str) -> str:
        """The file ending that suits the stored audio with this hash."""
        suffix = self.sources[sha256].path.suffix.lower()
        return suffix if sha256 not in self._rewritten and suffix in PLAIN_SUFFIXES else ".wav"

    def _rewrite(self, sound: Sound) -> bytes:
        """Compressed audio can grow a hundredfold as WAV, so the result counts towards the package's size limit."""
        data = write_wav(sound.samples, sound.rate)
        self._rewritten_bytes += len(data)
        if self._rewritten_bytes > limits.PACKAGE_BYTES:
            limit = limits.PACKAGE_BYTES // limits.GB
            raise InputError("A package may unpack to at most %(limit)s GB.", file=self.package.name, limit=limit)
        return data


def _refuse_large_audio(member: Member) -> None:
    if member.size > limits.AUDIO_FILE_BYTES:
        raise InputError("An audio file may be at most %(limit)s MB.", limit=limits.AUDIO_FILE_BYTES // limits.MB)


class Reader(ABC):
    """Reads one file layout. Problems go to `intake.report`, where any error rejects the whole package.

    A reader that reads options of a task declares them as a `TaskOptions` class, beside `Options`.
    """

    Options: ClassVar[type[BaseModel]] = Settings  # the protocol's `[reading]` table
    task_options_read: ClassVar[tuple[str, ...]] = ()  # those of a task's options that shape items and responses

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.options: Any = self.Options.model_validate(protocol.reading)

    @classmethod
    def find_warnings(cls, protocol: Protocol) -> Iterable[Mistake]:
        """What is probably a mistake in the protocol's `[reading]` table, although the table is valid."""
        return ()

    @abstractmethod
    def read_testset(self, intake: Intake) -> Iterable[ItemData]: ...

    @abstractmethod
    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterable[ResponseData]:
        """Warns of each item that it gives no response for; such an item gets the fault `missing`."""

    @abstractmethod
    def team_inputs(self, items: Sequence[ItemData]) -> Iterable[InputFile]:
        """What teams may download: the inputs, without anything that gives away the answers."""

    def read_inputs(self, intake: Intake) -> list[ItemData]:
        """What a live system can be driven through. Override it to accept the inputs that teams download too."""
        return read_testset(self.protocol, intake)

    def example_paths(self, kind: PackageKind) -> list[str]:
        """A few of the paths in such a package, shown where one is uploaded."""
        return []

    def without_labels(self, items: Sequence[ItemData]) -> Sequence[ItemData]:
        """The items against which a team's upload is reported. Override it if such a report could reveal labels."""
        return items

    def keep_secrets(self, items: Sequence[ItemData], earlier: Sequence[ItemData]) -> None:  # noqa: B027
        """Copies secrets such as blind names from the `earlier` test set, whose inputs teams may already have."""

    def follow_correction(self, item: ItemData, before: ItemData) -> None:  # noqa: B027
        """Derives again what follows from an item's labels or times, after an organizer has corrected them."""

    def parent_task(self, task: str) -> str | None:
        """The task of the whole dialogues, if this task's items are their single replies."""
        return None

    def layout(self) -> Any:
        """The parts of the protocol that reading depends on. They cannot change once submissions are imported."""
        tasks = {task.key: list(map(task.options.get, self.task_options_read)) for task in self.protocol.tasks}
        return self.protocol.reader, self.protocol.languages, self.options, tasks

    def check(self, intake: Intake, testset: Intake | None) -> None:
        """Runs `humdial check`. Override it to accept the inputs that teams download, or no test set at all."""
        if testset is None:
            raise InputError("This protocol's packages can be checked only against a test set.")
        items = read_testset(self.protocol, testset)
        testset.report.raise_errors()
        intake.open_input = testset.open_audio
        read_submission(self.protocol, intake, items)


def reader_for(protocol: Protocol) -> Reader:
    reader: Reader = registry.readers[protocol.reader](protocol)
    return reader


def read_testset(protocol: Protocol, intake: Intake) -> list[ItemData]:
    """Look at `intake.report.errors` before using the result."""
    items = _collect(intake, lambda: reader_for(protocol).read_testset(intake))
    if not items and not intake.report.errors:
        intake.report.error("No test items were found in this package.", file=intake.package.name)
    with intake.report.catching():
        for item in items if items and is_synthetic(intake.package) else ():
            item.tags[VOICE_TAG] = SYNTHETIC
    for item in items:
        if len(item.key) > limits.KEY_CHARACTERS:
            message = Message("An id may have at most %(limit)s characters.", limit=limits.KEY_CHARACTERS)
            intake.report.add([Problem("error", message, item.key[: limits.KEY_CHARACTERS])])
    return items


def read_submission(protocol: Protocol, intake: Intake, items: Sequence[ItemData]) -> list[ResponseData]:
    """One response for each item that is scored. Look at `intake.report.errors` before using the result.

    With the option "sample", a driven sample gives responses for its own items only.
    """
    reader, whole = reader_for(protocol), items
    items = driven_items(intake, whole)
    if intake.report.errors:
        return []
    reading = intake
    if intake.from_team and (public := reader.without_labels(items)) != items:
        shown = _collect(intake, lambda: reader.read_submission(replace(intake, keep=None), public))
        # A rejection costs no attempt, so one that depended on the real items would reveal the scored turn.
        require_reply(intake, shown, public)
        if intake.report.errors:
            return []
        reading = Intake(intake.package, options=intake.options, keep=intake.keep, open_input=intake.open_input)
    found = {response.item: response for response in _collect(reading, lambda: reader.read_submission(reading, items))}
    if reading is intake:
        require_reply(intake, found.values(), items)
        _warn_of_copies(intake, found, items)
    else:
        intake.report.add(reading.report.errors)
    scored = [item for item in (items if intake.options.get("sample") is True else whole) if not item.left_out]
    return [found.get(item.id) or ResponseData(item.id, faults=[Fault.MISSING]) for item in scored]


def driven_items(intake: Intake, items: Sequence[ItemData] = ()) -> Sequence[ItemData]:
    """The items that the package is meant to answer. Reports a drive that was a sample, or is unfinished."""
    record = None
    with intake.report.catching():
        record = read_drive_record(intake.package)
    if record is None:
        return items
    intake.report.add([problem for problem in find_drive_problems(record) if problem not in intake.report.problems])
    # A team could use a sample of its own making to find out which items there are.
    sampled = set(record.sample.items) if record.sample and not intake.from_team else set()
    return [item for item in items if item.id in sampled] or items


def require_reply(intake: Intake, responses: Iterable[ResponseData], items: Sequence[ItemData]) -> None:
    """Rejects a package in which a system says nothing, such as the test set itself."""
    by_id = {item.id: item for item in items}
    by_item = groupby(responses, lambda response: response.item)
    if not any(item_id in by_id and _holds_reply(own, by_id[item_id]) for item_id, own in by_item):
        report_no_reply(intake)


def report_no_reply(intake: Intake) -> None:
    """Adds its error only if there is no other, since any other says better what is wrong."""
    if not intake.report.errors:
        intake.report.error("Nothing in this package answers an item of the test set.", file=intake.package.name)


def _holds_reply(responses: Iterable[ResponseData], item: ItemData) -> bool:
    """Words or audio that only repeat the item's own are no reply."""
    said = {"", item.content.get("script"), *(turn.get("text") for turn in item.content.get("turns", []))}
    played = {ref["sha256"] for ref in item.audio.values()}
    for response in responses:
        # A duplex output has a name of its own, so it cannot be the test set's file handed back by mistake.
        sounds = [ref for role, ref in response.audio.items() if role != "reply" or ref["sha256"] not in played]
        if set(response.content.get("replies", [])) - said or (sounds and Fault.NO_AUDIO not in response.faults):
            return True
    return False


def _warn_of_copies(intake: Intake, found: dict[ItemId, ResponseData], items: Sequence[ItemData]) -> None:
    """Only full-duplex outputs are counted, since a count of dialogue replies would depend on the scored turn."""
    if copies := sum(found[item.id].audio.get("output") in item.audio.values() for item in items if item.id in found):
        intake.report.warning(
            "Outputs that are only a copy of their input: %(count)s. The user's voice counts as the system's in them.",
            file=intake.package.name,
            count=copies,
        )


def _collect(intake: Intake, read: Callable[[], Iterable[T]]) -> list[T]:
    try:
        return list(read())
    except InputError as error:
        intake.report.add(error.problems)
        return []
