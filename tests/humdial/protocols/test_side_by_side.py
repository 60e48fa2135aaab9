"""The built-in side-by-side protocols, from folders of audio to answers."""

import pytest

from annotation.domain.blinding.cards import present
from annotation.domain.panel.clips import exclude_clip
from annotation.domain.panel.lifecycle import open_study
from annotation.domain.trials.answers import CONTROL_NAMES, Plan, counting_answers, plan_of
from annotation.domain.trials.plans import count_missing_replies, protocol_study
from challenge.common.problems import InputError
from challenge.domain.challenges import replace_protocol
from tests.fixtures.studies import PLAIN, add_rater, configure, tone
from tests.fixtures.trials import by_merit, systems_shown, work_on_trials

MERITS = dict(zip(["Alto", "Bass", "Cello", *CONTROL_NAMES.values()], [80, 60, 40, 100, 20, 50], strict=True))


@pytest.fixture
def folders(tmp_path):
    for hertz, name in enumerate(["originals", "Alto", "Bass", "Cello", "Late"], start=2):
        (tmp_path / name).mkdir()
        for item in ("s1",) if name == "Cello" else ("s1", "s2"):
            (tmp_path / name / f"{item}.wav").write_bytes(tone(0.5, 100 * hertz))
    return tmp_path


def test_a_test_of_pairs_takes_in_teams_until_it_is_opened(lab, folders):
    lab.start("preference", folders / "originals")
    for team in ("Alto", "Bass"):
        lab.submit(team, folders / team)
    exclude_clip(protocol_study(lab.challenge).clips.get(kind="real", item__key="s2"), "Cut off.", by=None)
    said = lab.submit("Cello", folders / "Cello").output
    assert "so it is not compared" in said and "penalty" not in said
    study = configure(protocol_study(lab.challenge), **PLAIN | {"state": "draft", "ratings_per_clip": 1})
    open_study(study, by=None)
    lab.submit("Late", folders / "Late")
    work_on_trials(study, add_rater(study), by_merit(MERITS))

    assert plan_of(study) == Plan(3, 3, 1)
    winners = {tuple(sorted(each.systems)): each.systems[each.scores[0] > 0] for each in counting_answers(study)}
    assert winners == {("Alto", "Bass"): "Alto", ("Alto", "Cello"): "Alto", ("Bass", "Cello"): "Bass"}
    assert {team.name: count for team, count in count_missing_replies(study).items()} == {"Cello": 1}
    with pytest.raises(InputError, match="has been opened"):
        replace_protocol(
            lab.challenge, lab.challenge.protocol_source.replace('method = "preference"', 'method = "cmos"')
        )


def test_mushra_takes_its_reference_and_anchors_from_the_test_set(lab, folders):
    lab.start("mushra", folders / "originals")
    for team in ("Alto", "Bass"):
        lab.submit(team, folders / team)
    study = configure(protocol_study(lab.challenge), **PLAIN)
    first, _ = work_on_trials(study, add_rater(study), by_merit(MERITS))

    card, original = present(first), first.clip.item.audio["reference"]["sha256"]
    made_from_it = {
        name
        for name, side in zip(systems_shown(first), card.sides, strict=True)
        if side.sound.rendition.sources == (original,)
    }
    assert (made_from_it, card.reference.rendition.sources) == (set(CONTROL_NAMES.values()), (original,))
    assert card.reference.rendition.effect is None
    for answer in counting_answers(study):
        assert dict(zip(answer.systems, answer.scores, strict=True)).items() < MERITS.items()
