"""Test items from the public and dev layouts. An item is an annotation with its audio."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from challenge.common.problems import Report
from challenge.protocol import Protocol
from challenge.readers.content import ItemContent
from challenge.readers.datasheet import PILOT_TAG, intended_gaps
from challenge.readers.duplex.blind import is_blind
from challenge.readers.duplex.documents import Annotation, Documents, checked_words, read_documents
from challenge.readers.duplex.events import find_event
from challenge.readers.duplex.layout import Layout, Recording, find_recordings
from challenge.readers.duplex.options import DuplexOptions, ScenarioShape
from challenge.readers.intake import Audio, Intake, ItemData, ItemId

ANNOTATION_TOLERANCE = 0.1  # seconds


class TestSetReading:
    __test__ = False  # not a test case, whatever pytest makes of the name

    def __init__(self, protocol: Protocol, options: DuplexOptions, intake: Intake) -> None:
        self.protocol, self.options, self.intake, self.report = protocol, options, intake, intake.report
        self.inputs = [each for each in find_recordings(intake.package.members) if not each.is_output]
        self.clean = {(each.folder, each.key): each for each in self.inputs if each.is_clean and each.audio}
        self.first_seen: dict[ItemId, str] = {}

    def items(self) -> list[ItemData]:
        recordings = list(self._placed_recordings())
        items = [item for each in self.intake.track(recordings) if (item := self._read_item(*each))]
        if not items and any(is_blind(recording) for recording in self.inputs):
            self.report.error(
                "This is a blind test set. It has no annotations, so it cannot be scored: use the labelled one.",
                file=self.intake.package.name,
            )
        intended = intended_gaps(self.intake.package)
        self._warn_of_gaps(items, intended)
        for item in items if intended else ():
            item.tags[PILOT_TAG] = True
        languages, tasks = self.protocol.languages, [task.key for task in self.protocol.tasks]
        return sorted(items, key=lambda item: (languages.index(item.language), tasks.index(item.task), item.key))

    def _placed_recordings(self) -> Iterator[tuple[ItemId, Recording]]:
        folders: dict[PurePosixPath, list[Recording]] = defaultdict(list)
        for recording in self.inputs:
            if not recording.is_clean and not is_blind(recording):
                folders[recording.folder].append(recording)

        layout = Layout(self.protocol)
        for folder, recordings in folders.items():
            language, scenario = layout.locate(self.intake.package, folder)
            has_audio = any(each.audio for each in recordings)
            if not any(each.documents for each in recordings):
                self.report.warning(
                    "The audio here has no annotations, like the training set's, and is left out.", file=str(folder)
                )
            elif scenario is None and has_audio:
                self.report.warning(
                    "This folder is left out, as its name is not that of a scenario (%(known)s).",
                    file=str(folder),
                    known=", ".join(task.key for task in self.protocol.tasks),
                )
            elif language is None and has_audio:
                self.report.error(
                    "No folder on this path names a language (%(known)s).",
                    file=str(folder),
                    known=", ".join(self.protocol.languages),
                )
            elif language and scenario:
                yield from ((ItemId(language, scenario, each.key), each) for each in recordings)

    def _read_item(self, item: ItemId, recording: Recording) -> ItemData | None:
        documents = self._read_annotated(recording)
        if documents is None or documents.annotation is None:
            return None
        other = self.first_seen.setdefault(item, recording.file)
        if other != recording.file:
            self.report.error(
                "The same item is also at %(other)s. Import one set at a time.", file=recording.file, other=other
            )
            return None
        audio = read_only_audio(self.intake, recording)
        if audio is None:
            return None

        shape, seconds = self.options.shape(item.task), audio.ref["seconds"]
        _check_annotation(documents.annotation, seconds, shape, documents.annotation_file, self.report)
        words = checked_words(documents, seconds, self.report)
        segments = sorted(documents.annotation.speech_segments, key=lambda segment: segment.xmin)
        event = find_event([(each.xmin, each.xmax) for each in segments], [word[1:] for word in words or []], shape)
        content: ItemContent = {
            "seconds": seconds,
            "segments": [{"start": each.xmin, "end": each.xmax, "text": each.text or ""} for each in segments],
            "event": list(event) if event else None,
            "words": {} if words is None else {"input": words},
        }
        data = ItemData(*item, content=content, audio={"input": audio.ref})
        if shape.has_clean:
            self._add_clean(data, recording)
        return data

    def _read_annotated(self, recording: Recording) -> Documents | None:
        if not recording.audio:
            # Without audio these may be anything, such as the scripts' result files. Only an annotation matters.
            if read_documents(self.intake.package, recording.documents, Report()).annotation:
                self.report.error("This annotation has no audio beside it.", file=recording.file)
            return None
        documents = read_documents(self.intake.package, recording.documents, self.report)
        if documents.annotation or documents.broken:
            return documents
        if documents.words is not None and not documents.words_file.lower().endswith("_timestamp.json"):
            self.report.error(
                "This is a transcript, and the item has no annotation. If a speech recogniser overwrote the "
                "annotation, unpack the test set again.",
                file=documents.words_file,
            )
        else:
            self.report.warning("This audio has no annotation, and is left out.", file=recording.file)
        return None

    def _add_clean(self, item: ItemData, recording: Recording) -> None:
        clean = self.clean.get((recording.folder, recording.key))
        if clean is None:
            self.report.warning("This item has no clean recording, so it is labelled without.", file=recording.file)
        elif audio := read_only_audio(self.intake, clean):
            item.audio["clean_input"] = audio.ref
            documents = read_documents(self.intake.package, clean.documents, self.report)
            if (words := checked_words(documents, audio.facts.seconds, self.report)) is not None:
                item.content["words"]["clean_input"] = words

    def _warn_of_gaps(self, items: list[ItemData], intended: set[tuple[str, str]]) -> None:
        accounted = {(item.language, item.task) for item in items} | intended
        for language in self.protocol.languages if items and not self.report.errors else []:
            if absent := [task.key for task in self.protocol.tasks if (language, task.key) not in accounted]:
                self.report.warning(
                    "There are no items in “%(language)s” for: %(scenarios)s.",
                    file=self.intake.package.name,
                    language=language,
                    scenarios=", ".join(absent),
                )


def read_only_audio(intake: Intake, recording: Recording) -> Audio | None:
    member = recording.only_audio(intake.report)
    return intake.audio(member) if member else None


def _check_annotation(annotation: Annotation, seconds: float, shape: ScenarioShape, file: str, report: Report) -> None:
    segments = annotation.speech_segments
    for number, segment in enumerate(segments, 1):
        if segment.xmax <= segment.xmin:
            report.error("Segment %(number)s does not end after it starts.", file=file, number=number)
        elif segment.xmin >= seconds:
            report.error(
                "Segment %(number)s starts after the audio's %(seconds)s s. Give times in seconds.",
                file=file,
                number=number,
                seconds=round(seconds, 2),
            )
        elif segment.xmax > seconds + ANNOTATION_TOLERANCE:
            report.warning("Segment %(number)s runs past the end of the audio.", file=file, number=number)
    if len(segments) != shape.segments:
        report.warning(
            "This scenario has %(expected)s speech segments as a rule, but this item has %(found)s. It is scored.",
            file=file,
            expected=shape.segments,
            found=len(segments),
        )
    if annotation.final_duration and abs(annotation.final_duration - seconds) > ANNOTATION_TOLERANCE:
        report.warning(
            "The annotation says %(stated)s s, but the audio lasts %(seconds)s s. The audio's length is used.",
            file=file,
            stated=annotation.final_duration,
            seconds=round(seconds, 2),
        )
