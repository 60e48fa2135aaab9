"""A team's own check of its outputs, where it has only the blind test set or none at all."""

from challenge.readers.duplex.blind import is_blind
from challenge.readers.duplex.layout import Recording, find_recordings
from challenge.readers.duplex.outputs import find_outputs, read_output
from challenge.readers.intake import Intake, report_no_reply


def find_blind_inputs(testset: Intake) -> list[Recording]:
    recordings = find_recordings(testset.package.members)
    return [each for each in recordings if is_blind(each) and each.audio and not each.is_output]


def check_form(intake: Intake) -> None:
    found = [read_output(intake, recording, None, 0) for recording in intake.track(find_outputs(intake))]
    if not any(found):
        report_no_reply(intake)


def check_against_blind_inputs(intake: Intake, testset: Intake, tolerance: float) -> None:
    inputs = {recording.key.lower(): recording for recording in find_blind_inputs(testset)}
    outputs: dict[str, Recording] = {}
    for recording in find_outputs(intake):
        key = recording.key.lower()
        if key not in inputs:
            intake.report.warning("No input of the test set has this name and place.", file=recording.file)
        elif outputs.setdefault(key, recording) is not recording:
            intake.report.error(
                "The same recording is also at %(other)s.", file=recording.file, other=outputs[key].file
            )
    if not outputs:
        report_no_reply(intake)
        return

    intake.open_input = testset.open_audio
    has_reply = False
    for key in intake.track(sorted(inputs)):
        if key in outputs:
            heard = testset.audio(inputs[key].audio[0])
            said = read_output(intake, outputs[key], heard.ref if heard else None, tolerance)
            has_reply |= said is not None
        elif key.startswith("test"):
            intake.report.warning("This output is missing, so the item counts as failed.", file=f"{key}_output.wav")
        else:
            file = f"{key}_output.wav"
            intake.report.warning("This clean output is missing, so the item is labelled without.", file=file)
    testset.report.raise_errors()
    if not has_reply:
        report_no_reply(intake)
