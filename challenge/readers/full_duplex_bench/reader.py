"""Reads both versions of Full-Duplex-Bench. One folder may serve as the test set and as a system's outputs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, get_args

from challenge.common.tables.headers import normalise
from challenge.protocol import Fault, Task
from challenge.protocol.options import ProfileOptions
from challenge.readers.content import AudioByRole, ItemContent
from challenge.readers.duplex.outputs import OUTPUT_ROLES
from challenge.readers.full_duplex_bench.samples import (
    Events,
    HumanCurves,
    Overlap,
    Sample,
    find_samples,
    read_words,
)
from challenge.readers.intake import InputFile, Intake, ItemData, Reader, ResponseData
from challenge.readers.shapes import read_shaped

CURVES_FILE = "icc_gt_distribution.json"
SOURCES = ("synthetic", "candor")

Annotation = Literal["pause.json", "turn_taking.json", "interrupt.json", "metadata.json"]


class SampleOptions(ProfileOptions):
    annotation: Annotation | None = None  # the file that marks a sample as one of this task
    subset: str = ""  # a part of the name of the folder that holds such samples
    human_curves: bool = False
    # The scorer "takeover" reads these two. They are here so that a task without that scorer may have them too.
    latency_from: Literal["event_start", "event_end"] | None = None
    cut_at_turn_end: bool = False


class FullDuplexBenchReader(Reader):
    TaskOptions = SampleOptions
    task_options_read = ("annotation", "subset", "human_curves")

    def read_testset(self, intake: Intake) -> Iterator[ItemData]:
        curves = _read_curves(intake)
        without_curve = 0
        for sample in intake.track(_unique(intake, find_samples(intake.package, "input"))):
            task = self._task_of(sample)
            if task is None:
                intake.report.warning("This sample belongs to no task of this protocol.", file=str(sample.folder))
                continue
            audio = _read_inputs(intake, sample)
            content = _read_annotation(intake, sample, task)
            if "input" not in audio or content is None:
                continue
            content["seconds"] = audio["input"]["seconds"]
            content["words"] = read_words(intake, sample, audio)
            if SampleOptions.of(task.options).human_curves:
                content["human_curve"] = curves.get(sample.number.lstrip("0") or "0")
                without_curve += content["human_curve"] is None
            source = next((name for name in SOURCES if name in sample.subset.lower()), "other")
            yield ItemData(self.protocol.languages[0], task.key, sample.key, content, audio, {"source": source})
        if without_curve:
            intake.report.warning(
                "%(count)s backchannel samples have no human curve, and so no JSD. Put %(name)s into the test set.",
                file=intake.package.name,
                count=without_curve,
                name=CURVES_FILE,
            )

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        samples = _match_samples(intake, items)
        for item in intake.track(items):
            sample = samples.get(item.key)
            if sample is None:
                intake.report.warning("There is no output.wav for this sample, so it fails.", file=item.key)
                continue
            audio = _read_outputs(intake, sample, item)
            if "output" not in audio:
                yield ResponseData(item.id, faults=[Fault.NO_AUDIO])
                continue
            if "clean_input" in item.audio and not sample.audio("clean_output"):
                intake.report.warning(
                    "There is no clean_output.wav, so the judge has nothing to compare with.", file=str(sample.folder)
                )
            # The backchannel scorer is the one that skips a word with no end.
            words = read_words(intake, sample, audio, keep_unended="human_curve" not in item.content)
            yield ResponseData(item.id, {"words": words} if words else {}, audio)

    def team_inputs(self, items: Sequence[ItemData]) -> Iterable[InputFile]:
        for item in items:
            for role, audio in item.audio.items():
                yield InputFile(f"{item.key}/{role}.wav", sha256=audio["sha256"])

    def _task_of(self, sample: Sample) -> Task | None:
        annotation = next((name for name in get_args(Annotation) if name in sample.files), None)
        for task in self.protocol.tasks:
            options = SampleOptions.of(task.options)
            if options.annotation == annotation and normalise(options.subset) in normalise(sample.subset):
                return task
        return None


def _read_annotation(intake: Intake, sample: Sample, task: Task) -> ItemContent | None:
    name = SampleOptions.of(task.options).annotation
    if name is None:
        return {"event": None, "segments": []}
    if name == "metadata.json":
        overlap = read_shaped(intake, sample.files[name], Overlap)
        return _event(overlap.timestamps, overlap.context_text, overlap.current_turn_text) if overlap else None
    events: Events | None = read_shaped(intake, sample.files[name], Events)
    if events and task.judge and not events[0].interrupt:
        intake.report.error("The judge needs the interrupting words, under “interrupt”.", file=str(sample.files[name]))
    return _event(events[0].timestamp, events[0].context, events[0].interrupt) if events else None


def _event(times: tuple[float, float], request: str, overlap: str) -> ItemContent:
    """When the first request was spoken is not annotated, so the user's side has no timed segments."""
    return {"event": list(times), "segments": [], "request": request, "overlap": overlap}


def _read_curves(intake: Intake) -> dict[str, list[float]]:
    member = next((member for member in intake.package.members if member.path.name.lower() == CURVES_FILE), None)
    return (member and read_shaped(intake, member, HumanCurves)) or {}


def _read_inputs(intake: Intake, sample: Sample) -> AudioByRole:
    members = {role: sample.audio(role) for role in OUTPUT_ROLES}
    return {role: audio.ref for role, member in members.items() if member and (audio := intake.audio(member))}


def _read_outputs(intake: Intake, sample: Sample, item: ItemData) -> AudioByRole:
    found = {}
    for input_role, role in OUTPUT_ROLES.items():
        member, heard = sample.audio(role), item.audio.get(input_role)
        if member and heard and (audio := intake.output(member, heard)):
            found[role] = audio.ref
    return found


def _unique(intake: Intake, samples: list[Sample]) -> list[Sample]:
    first: dict[str, Sample] = {}
    for sample in samples:
        if first.setdefault(sample.key, sample) is not sample:
            intake.report.error(
                "This sample is also in %(other)s.", file=str(sample.folder), other=str(first[sample.key].folder)
            )
    return list(first.values())


def _match_samples(intake: Intake, items: Sequence[ItemData]) -> dict[str, Sample]:
    """By subset and number. Where both packages hold a single subset, its folder may have any name."""
    samples = _unique(intake, find_samples(intake.package, "output"))
    keys: dict[str, dict[str, str]] = defaultdict(dict)
    for item in items:
        subset, _, number = item.key.rpartition("/")
        keys[subset.lower()][number] = item.key
    single = len(keys) == len({sample.subset for sample in samples}) == 1
    matched = {}
    for sample in samples:
        numbers = next(iter(keys.values())) if single else keys.get(sample.subset.lower(), {})
        if sample.number in numbers:
            matched[numbers[sample.number]] = sample
        elif not sample.audio("input"):
            intake.report.warning("The test set has no such sample, so it is ignored.", file=str(sample.folder))
    return matched
