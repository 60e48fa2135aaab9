import shutil

import pytest

import humdial
from challenge.common.packages import Package
from challenge.readers.intake import Intake, reader_for


@pytest.fixture
def items(inputs, read):
    for number in range(1, 13):
        inputs.item(f"test/cn_test_nondev/ask/{number:02d}")
    return read(inputs.root, stored=True)[0]


def answer(outputs, items, folder="cn/ask"):
    for item in items:
        outputs.audio(f"{folder}/{item.key}_output.wav")
        outputs.audio(f"{folder}/clean_{item.key}_output.wav")


def answer_blind(outputs, protocol, items):
    for file in reader_for(protocol).team_inputs(items):
        outputs.audio("HD-Track2/" + file.name.replace(".wav", "_output.wav"))


def said(problems):
    return [str(problem) for problem in problems]


@pytest.mark.parametrize("folder", ["test/cn_test_nondev/ask", "run 7/HD-Track2-dev-zh/Follow-up_Questions"])
def test_outputs_in_a_tree_of_either_layout_are_matched(outputs, read, items, folder):
    answer(outputs, items, folder)
    responses, report = read(outputs.root, items)
    assert [set(response.audio) for response in responses] == [{"output", "clean_output"}] * 12
    assert report.problems == []


def test_outputs_may_lie_beside_the_inputs(inputs, read, items):
    answer(inputs, items, "test/cn_test_nondev/ask")
    responses, report = read(inputs.root, items)
    assert not report.problems
    assert responses[0].audio["output"] != items[0].audio["input"]


def test_each_defect_is_a_warning_and_only_a_lost_output_is_a_fault(outputs, read, items):
    answer(outputs, items)
    outputs.path("cn/ask/01_output.wav").unlink()
    outputs.path("cn/ask/02_output.wav").write_bytes(b"RIFF")
    outputs.path("cn/ask/clean_03_output.wav").unlink()
    outputs.audio("cn/ask/04_output.wav", 2.5)
    outputs.audio("cn/ask/05_output.wav", 3.02)
    outputs.audio("cn/ask/99_output.wav")
    responses, report = read(outputs.root, items)
    assert [response.faults for response in responses[:5]] == [["missing"], ["no_audio"], [], [], []]
    assert said(report.problems) == said(report.warnings) == [
        "cn/ask/99_output.wav: No input of the test set has this name and place.",
        "zh/ask/01_output.wav: This output is missing, so the item counts as failed.",
        "cn/ask/02_output.wav: The audio cannot be decoded. Use WAV, FLAC, MP3, Vorbis or Opus.",
        "cn/ask/04_output.wav: This output lasts 2.5 s and its input 3.0 s. Both must run on the same clock.",
        "zh/ask/clean_03_output.wav: This clean output is missing, so the item is labelled without.",
    ]  # fmt: skip


def test_a_teams_transcripts_are_taken_only_when_asked_for(outputs, read, items):
    answer(outputs, items)
    outputs.words("cn/ask/01_output.json", ("好", 1.0, 1.2))
    assert read(outputs.root, items)[0][0].content == {}
    responses, report = read(outputs.root, items, transcripts=True)
    assert responses[0].content == {"words": {"output": [("好", 1.0, 1.2)]}}
    assert "11 outputs have no transcript" in said(report.warnings)[0]


def test_two_outputs_for_one_item_reject_the_package(outputs, read, items):
    answer(outputs, items, "first/cn/ask")
    answer(outputs, items[:1], "second/cn/ask")
    assert "is also at first/cn/ask/01_output.wav" in said(read(outputs.root, items)[1].errors)[0]


def test_a_package_without_outputs_is_told_how_to_name_them(inputs, read, items):
    assert "0001_0002_output.wav" in said(read(inputs.root, items)[1].errors)[0]


def test_blind_names_are_flat_shuffled_and_drawn_anew_for_each_import(inputs, read, protocol, items):
    files = list(reader_for(protocol).team_inputs(items))
    assert [file.name for file in files] == [
        f"{kind}/{kind}-{n:06d}.wav" for kind in ("clean", "test") for n in range(1, 13)
    ]
    assert {file.sha256 for file in files} == {audio["sha256"] for item in items for audio in item.audio.values()}

    def numbers(items, role):
        return [item.secrets["blind"][role][-10:] for item in items]

    assert numbers(items, "input") != numbers(items, "clean_input")
    assert numbers(items, "input") != numbers(read(inputs.root, stored=True)[0], "input")


def test_blind_outputs_go_back_to_their_items(outputs, read, protocol, items):
    answer_blind(outputs, protocol, items)
    name = items[4].secrets["blind"]["input"].replace(".wav", "_output.wav")
    outputs.audio(f"HD-Track2/test/{name}", 2.0)
    responses, _ = read(outputs.root, items, from_team=True)
    assert [response.audio["output"]["seconds"] for response in responses] == [3] * 4 + [2] + [3] * 7


def test_a_teams_report_tells_nothing_of_the_items_behind_blind_names(outputs, read, items):
    outputs.audio("test/test-000003_output.wav")
    outputs.audio("cn/ask/01_output.wav", 1.0)
    responses, report = read(outputs.root, items, from_team=True)
    guess, *missing = report.problems
    assert str(guess) == "cn/ask/01_output.wav: No input of the test set has this name and place."
    names = [f"{kind}-{n:06d}_output.wav" for kind in ("clean", "test") for n in range(1, 13)]
    assert [problem.file for problem in missing] == [name for name in names if name != "test-000003_output.wav"]
    assert sum(not response.faults for response in responses) == 1


def test_blind_outputs_are_not_paired_with_a_test_set_that_never_named_them(inputs, outputs, read, protocol, items):
    answer_blind(outputs, protocol, items)
    assert "have blind names" in said(read(outputs.root, read(inputs.root)[0])[1].errors)[0]


def test_a_team_can_check_its_outputs_against_the_blind_inputs(inputs, outputs, protocol):
    for number in (1, 2, 3):
        inputs.audio(f"test/test-00000{number}.wav")
    outputs.audio("test/test-000001_output.wav")
    outputs.audio("test/test-000002_output.wav", 1.0)
    with Package(outputs.root) as package, Package(inputs.root) as testset:
        against_inputs, alone = Intake(package), Intake(package)
        reader_for(protocol).check(against_inputs, Intake(testset))
        reader_for(protocol).check(alone, None)
    assert [each.file for each in against_inputs.report.problems] == [
        "test/test-000002_output.wav",
        "test-000003_output.wav",
    ]
    assert alone.report.problems == []


def test_check_warns_of_outputs_that_are_copies_as_an_import_does(inputs, outputs, protocol, tmp_path):
    inputs.item("cn/ask/01")
    (tmp_path / "blind").mkdir()
    for name in (tmp_path / "blind/test-000001.wav", outputs.path("a/test-000001_output.wav")):
        shutil.copy(inputs.path("cn/ask/01.wav"), name)
    shutil.copy(inputs.path("cn/ask/01.wav"), outputs.path("b/cn/ask/01_output.wav"))
    for package, testset in (("a", tmp_path / "blind"), ("b", inputs.root)):
        result = humdial.check(outputs.root / package, protocol, testset=testset)
        assert "only a copy of their input: 1." in said(result.warnings)[-1]


def test_check_rejects_an_output_in_two_formats_as_an_import_does(inputs, outputs, protocol):
    inputs.audio("test/test-000001.wav")
    outputs.audio("test-000001_output.wav")
    outputs.audio("test-000001_output.flac")
    for testset in (inputs.root, None):
        (error,) = humdial.check(outputs.root, protocol, testset=testset).errors
        assert "The same recording is also at" in str(error)
