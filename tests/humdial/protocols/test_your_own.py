import re
from pathlib import Path

import pytest

from tests.fixtures.benchmark_files import write_audio
from tests.fixtures.scored import rate_everything

MANUAL = Path(__file__).parents[3] / "docs" / "protocols.md"


@pytest.fixture
def example(tmp_path):
    """The manual's worked example."""
    path = tmp_path / "voices.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1], encoding="utf-8")
    return path


def test_the_manuals_example_from_import_to_export(lab, example, tmp_path):
    for language, sentence in {"de": "Guten Morgen.", "ja": "おはようございます。"}.items():
        (tmp_path / "sentences" / language).mkdir(parents=True)
        for name in ("s1", "s2"):
            (tmp_path / "sentences" / language / f"{name}.txt").write_text(sentence, encoding="utf-16")
            write_audio(tmp_path / "Alto" / language / f"{name}.flac")
        write_audio(tmp_path / "Bass" / language / "s1.wav")
    lab.start(example, tmp_path / "sentences")
    lab.submit("Alto", tmp_path / "Alto")
    assert "de/reading/s2: There is no file for this item" in lab.submit("Bass", tmp_path / "Bass").output
    scores = {"naturalness": 6, "clarity": 3}
    rate_everything(lab.challenge, lambda clip, place, key: scores[key], {"de": ["Uwe", "Ida"], "ja": ["Aoi", "Ren"]})
    lab.export()
    assert "There are no raters here" in lab.evaluate("Alto", tmp_path / "Alto")
    # Bass gets the lowest level, 1, on the half of the items that it left out: 0.75 × 3.5 + 0.25 × 2 = 3.125.
    assert lab.ranks == {"Alto": (0.75 * 6 + 0.25 * 3, 1), "Bass": (3.13, 2)}


def test_one_systems_folder_can_name_the_items_and_is_never_played_as_the_user(lab, tmp_path):
    write_audio(tmp_path / "Alto" / "s1.wav")
    lab.start("naturalness", tmp_path / "Alto")
    lab.submit("Alto", tmp_path / "Alto")
    rate_everything(lab.challenge, lambda clip, place, key: 3 + place)
    lab.export()
    assert lab.ranks == {"Alto": (4, 1)}
    assert lab.challenge.items.get().audio == {}


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("scored_by", "scoredby", "dimensions[1].scoredby: no such key exists"),
        ('"raters"', '"people"', "dimensions[1].scored_by: this value is not allowed"),
        ('tasks = ["reading"]', 'tasks = ["speaking"]', "dimensions[1].tasks: “speaking” is not one of: reading"),
        ("weight = 0.75", "weight = 0.7", "components: the weights add up to 0.95"),
        ('"audio-folders"', '"folders"', "reader: “folders” is not one of: audio-folders"),
        ("step = 1", "step = 4", "dimensions[1].step: the step must divide the scale"),
        ("step = 1", 'penalty = "none"', "dimensions[1].penalty: “none” is not one of"),
        ("[[tasks]]", "[reading]\ntestset_holds = 3\n[[tasks]]", "reading.testset_holds: this value is not allowed"),
        (
            "[[tasks]]",
            '[[scoring.columns]]\nkey = "x"\ntitle = "X"\ndimensions = ["pitch"]\n[[tasks]]',
            "scoring.columns[1].dimensions: “pitch” is not one of",
        ),
        ("format = 1", "format = = 1", "voices.toml:1: This is not valid TOML"),
    ],
)
def test_a_mistake_is_named_by_its_key(humdial, example, right, wrong, named):
    example.write_text(example.read_text(encoding="utf-8").replace(right, wrong, 1), encoding="utf-8")
    result = humdial("protocol", example)
    assert result.exit_code == 1
    assert named in result.stderr


def test_a_misspelt_task_option_is_named(humdial, tmp_path):
    source = humdial("protocol", "full-duplex-bench").stdout.replace("latency_from", "latency_form", 1)
    (tmp_path / "mine.toml").write_text(source, encoding="utf-8")
    assert "tasks[3].options.latency_form: no such key" in humdial("protocol", tmp_path / "mine.toml").stderr
