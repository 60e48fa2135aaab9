"""A team's own check of its outputs, where it has only the blind test set or none at all."""

from challenge.readers.duplex.blind import is_blind
from challenge.readers.duplex.layout import find_recordings
from challenge.readers.duplex.outputs import find_outputs, read_output
from challenge.readers.intake import Intake, ItemData, report_no_reply


def check_form(intake: Intake) -> None:
    found = [read_output(intake, recording, None, 0) for recording in intake.track(find_outputs(intake))]
    if not any(found):
        report_no_reply(intake)


def read_blind_inputs(testset: Intake) -> list[ItemData]:
    """A stand-in item for each blind recording, so that outputs are checked by the code that imports them."""
    recordings = find_recordings(testset.package.members)
    inputs = {each.key.lower(): each for each in recordings if is_blind(each) and each.audio and not each.is_output}
    items = []
    for key, recording in testset.track(list(inputs.items())):
        role = "input" if key.startswith("test") else "clean_input"
        if audio := testset.audio(recording.audio[0]):
            items.append(ItemData("", "", key, {}, {role: audio.ref}, secrets={"blind": {role: key}}))
    testset.report.raise_errors()
    return items
