"""A system's recorded outputs, named after the inputs or after the blind test set."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from challenge.common.problems import InputError
from challenge.protocol import Fault, Protocol
from challenge.readers.content import AudioRef
from challenge.readers.duplex.blind import blind_names, is_blind
from challenge.readers.duplex.documents import checked_words, read_documents
from challenge.readers.duplex.layout import Layout, Recording, find_recordings
from challenge.readers.duplex.options import DuplexOptions
from challenge.readers.intake import Audio, Intake, ItemData, ItemId, ResponseData

OUTPUT_ROLES = {"input": "output", "clean_input": "clean_output"}

Slot = tuple[ItemId, str]  # an item, and the role of the input that is answered


def find_outputs(intake: Intake) -> list[Recording]:
    outputs = [each for each in find_recordings(intake.package.members) if each.is_output and each.audio]
    if not outputs:
        raise InputError(
            "There are no outputs here. Name each after its input: 0001_0002.wav gives 0001_0002_output.wav.",
            file=intake.package.name,
        )
    return outputs


def read_output(intake: Intake, recording: Recording, heard: AudioRef | None, tolerance: float) -> Audio | None:
    """A silent output is accepted with a warning. So is one whose length differs from its input's."""
    member = recording.only_audio(intake.report)
    audio = intake.output(member, heard) if member else None
    if audio is None:
        return None
    if heard is not None and abs(audio.facts.seconds - heard["seconds"]) > tolerance:
        intake.report.warning(
            "This output lasts %(found)s s and its input %(expected)s s. Both must run on the same clock.",
            file=recording.file,
            found=round(audio.facts.seconds, 2),
            expected=round(heard["seconds"], 2),
        )
    if audio.facts.silent:
        intake.report.warning("This output is silent.", file=recording.file)
    return audio


class SubmissionReading:
    def __init__(self, protocol: Protocol, options: DuplexOptions, intake: Intake, items: Sequence[ItemData]) -> None:
        self.options, self.intake, self.report, self.items = options, intake, intake.report, items
        self.layout = Layout(protocol)
        self.blind = {PurePosixPath(name).stem: (item.id, role) for name, item, role in blind_names(items)}
        self.outputs = self._match(find_outputs(intake))
        named_blind = any(is_blind(recording) for recording in self.outputs.values())
        self.names = {slot: name for name, slot in self.blind.items()} if named_blind else {}

    def responses(self) -> Iterator[ResponseData]:
        if not self.outputs:
            return
        responses = {item.id: ResponseData(item.id) for item in self.items}
        slots = [(item, role) for item in self.items for role in OUTPUT_ROLES if role in item.audio]
        # Warnings are sorted by the names that the team knows, because the items' order would reveal the scenarios.
        slots.sort(key=lambda slot: self._expected_name(slot[0].id, slot[1]))
        for item, role in self.intake.track(slots):
            self._read(item, role, responses[item.id])
        if self.intake.options.get("transcripts"):
            self._warn_of_lacking_words(list(responses.values()))
        yield from responses.values()

    def _warn_of_lacking_words(self, responses: list[ResponseData]) -> None:
        lacking = sum("output" in each.audio and "output" not in each.content.get("words", {}) for each in responses)
        if lacking:
            self.report.warning(
                "%(count)s outputs have no transcript, so every team is timed by the speech detector instead.",
                file=self.intake.package.name,
                count=lacking,
            )

    def _match(self, recordings: list[Recording]) -> dict[Slot, Recording]:
        slots = {(item.id, role) for item in self.items for role in item.audio}
        matched: dict[Slot, Recording] = {}
        for recording in recordings:
            slot = self._slot_of(recording)
            if slot is None or slot not in slots:
                self.report.warning("No input of the test set has this name and place.", file=recording.file)
            elif slot in matched:
                other = matched[slot].file
                self.report.error("The same recording is also at %(other)s.", file=recording.file, other=other)
            else:
                matched[slot] = recording
        return matched

    def _slot_of(self, recording: Recording) -> Slot | None:
        if is_blind(recording):
            if not self.blind:
                raise InputError(
                    "These outputs have blind names. Only the challenge that made the blind test set can score them.",
                    file=recording.file,
                )
            return self.blind.get(recording.key.lower())
        language, scenario = self.layout.locate(self.intake.package, recording.folder)
        # A team reads its own report, which must not tell it the names or lengths behind the blind ones.
        if self.intake.from_team or language is None or scenario is None:
            return None
        return ItemId(language, scenario, recording.key), "clean_input" if recording.is_clean else "input"

    def _expected_name(self, item: ItemId, role: str) -> str:
        prefix = "clean_" if role == "clean_input" else ""
        stem = self.names.get((item, role), f"{item.language}/{item.task}/{prefix}{item.key}")
        return f"{stem}_output.wav"

    def _read(self, item: ItemData, role: str, response: ResponseData) -> None:
        recording, decides = self.outputs.get((item.id, role)), role == "input"
        if recording is None:
            file = self._expected_name(item.id, role)
            if decides:
                self.report.warning("This output is missing, so the item counts as failed.", file=file)
                response.faults.append(Fault.MISSING)
            else:
                self.report.warning("This clean output is missing, so the item is labelled without.", file=file)
            return

        audio = read_output(self.intake, recording, item.audio[role], self.options.length_tolerance)
        if audio is None:
            if decides:
                response.faults.append(Fault.NO_AUDIO)
            return
        response.audio[OUTPUT_ROLES[role]] = audio.ref
        if self.intake.options.get("transcripts"):
            documents = read_documents(self.intake.package, recording.documents, self.report)
            if (words := checked_words(documents, audio.facts.seconds, self.report)) is not None:
                response.content.setdefault("words", {})[OUTPUT_ROLES[role]] = words
