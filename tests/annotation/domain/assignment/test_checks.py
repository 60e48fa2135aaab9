from collections import Counter
from random import Random

import numpy as np
import pytest
import soundfile

from annotation.domain import effects
from annotation.domain.assignment.check_clips import REPEAT_GAP, find_check, make_check
from annotation.domain.assignment.handout import hand_out
from annotation.domain.blinding.cards import present
from annotation.domain.panel.clips import exclude_clip
from annotation.domain.rating.desk import open_desk, report_problem
from annotation.domain.ratings import counting_ratings
from annotation.domain.studies import create_audit_study, mark_example_clip
from annotation.models import Kind
from benchmarks.harness.rating_page import count_beeps
from challenge.audio.tracks import BLOCK, Track
from challenge.models import Response
from challenge.storage.renditions import RATE, open_rendition
from humdial.demo.corpus.lines import samples_of
from tests.fixtures.studies import D2, D3, add_rater, configure, make_study, work

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def render(rendition):
    with open_rendition(rendition) as file:
        return soundfile.read(file, dtype="float32")[0]


def with_effect(effect, samples):
    return np.concatenate(list(effect.apply(Track([samples]))))


def first_of(kind, study):
    return next(each for each in hand_out(study, add_rater(study), 12, rng=Random(1)) if each.kind == kind)


def test_checks_come_at_their_rates_with_nothing_recorded_and_enter_no_score():
    study = make_study(teams=4, items=15, seconds=2, gold_percent=10, trap_percent=5, repeat_percent=10)
    done = work(study, add_rater(study))

    kinds = Counter(each.kind for each in done)
    assert kinds[Kind.REAL] == 60
    # The last block's check is dropped if it would come after the last real clip.
    assert (kinds[Kind.GOLD], kinds[Kind.TRAP], kinds[Kind.REPEAT]) == pytest.approx((5.5, 2.5, 5.5), abs=0.5)
    assert set(counting_ratings(study).values_list("assignment", flat=True)) == {
        each.pk for each in done if each.kind == Kind.REAL
    }
    clips = [each.clip_id for each in done]
    for place, each in enumerate(done):
        assert each.kind != Kind.REPEAT or place - clips.index(each.clip_id) > REPEAT_GAP


@pytest.mark.parametrize("kind", [Kind.GOLD, Kind.TRAP])
def test_a_check_looks_like_the_real_clip_and_differs_only_in_sound(kind):
    study = make_study(seconds=3, gold_percent=25, trap_percent=25)
    check = first_of(kind, study)
    card = present(check)
    check.clip = study.clips.get(kind=Kind.REAL, response=check.clip.response)
    real = present(check)

    assert (card.turns, card.reply_text, card.dimensions, card.practice) == (real.turns, "", real.dimensions, None)
    assert card.reply_sound.seconds == real.reply_sound.seconds
    altered, original = render(card.reply_sound.rendition), render(real.reply_sound.rendition)
    assert len(altered) == len(original)
    assert not np.allclose(altered, original, atol=0.01)


def test_damaged_gold_expects_the_lowest_naturalness_and_says_nothing_of_emotion():
    assert first_of(Kind.GOLD, make_study(gold_percent=25)).clip.expected == {D3: 1}


@pytest.mark.parametrize("effect", [effects.Stutter(), effects.Dropouts()])
def test_damage_leaves_little_of_real_speech(effect):
    speech = samples_of("en-system-d1t1", RATE)
    assert abs(np.corrcoef(speech, with_effect(effect, speech))[0, 1]) < 0.75


@pytest.mark.parametrize("effect", [effects.Stutter(), effects.Dropouts(), effects.LowPass(3500)])
def test_an_effect_leaves_no_seam_between_blocks(effect):
    period = np.random.default_rng(1).uniform(-1, 1, BLOCK // 2).astype(np.float32)
    changed = with_effect(effect, np.tile(period, 4))
    assert len(changed) == 2 * BLOCK
    at_seam, elsewhere = (changed[middle - 20_000 : middle + 20_000] for middle in (BLOCK, BLOCK // 2))
    assert np.abs(at_seam - elsewhere).max() < 1e-4


def test_a_trap_holds_as_many_beeps_as_it_expects_for_an_answer():
    trap = first_of(Kind.TRAP, make_study(seconds=3, trap_percent=25))
    bursts = count_beeps(render(present(trap).reply_sound.rendition))
    assert trap.clip.expected == {D2: bursts - 2, D3: bursts - 2}  # the reply's own sound comes before and after


def test_a_text_audit_gets_written_traps_on_its_own_scale_and_shuffled_words_as_gold():
    challenge = make_study(task="task1").challenge
    study = create_audit_study(challenge, "Trajectory", ["task1_d1", "task1_d2"], Response.objects.all())
    configure(study, gold_percent=25, trap_percent=25)
    trap, gold = first_of(Kind.TRAP, study), first_of(Kind.GOLD, study)

    assert trap.clip.trap_answer in (1, 3, 5)
    assert f"answer {trap.clip.expected['task1_d2']} to every question" in present(trap).reply_text
    original = gold.clip.response.content["replies"][-1]
    assert present(gold).reply_text != original
    assert sorted(present(gold).reply_text.split()) == sorted(original.split())
    assert gold.clip.expected == {"task1_d1": 1, "task1_d2": 1}


def test_the_organizers_own_gold_is_used_first_and_hides_its_answers():
    study = make_study(items=12, gold_percent=25)
    examples = [mark_example_clip(clip, {D2: 5}, "Flawless.", Kind.GOLD) for clip in study.clips.order_by("item")[:4]]
    gold = first_of(Kind.GOLD, study)
    assert gold.clip in examples
    assert present(gold).practice is None


@pytest.mark.parametrize("offered", [True, False])
def test_practice_comes_first_unless_it_is_switched_off(offered):
    study = make_study(offer_practice=offered)
    mark_example_clip(study.clips.first(), {D2: 4}, "Warm.")
    kinds = [each.kind for each in open_desk(study, add_rater(study)).in_hand]
    assert kinds == [Kind.PRACTICE if offered else Kind.REAL, Kind.REAL]


@pytest.mark.parametrize("kind", [Kind.GOLD, Kind.TRAP])
def test_a_reply_that_names_its_system_is_not_played_as_a_check_either(kind):
    study = make_study(teams=1, items=1, seconds=3)
    reporter, other, rng = add_rater(study), add_rater(study), Random(1)
    copy = make_check(study, "en", kind, None, rng)
    assert find_check(study, other, kind, None, rng) == copy

    [assignment] = open_desk(study, reporter).in_hand
    report_problem(assignment, "names_system")
    assert find_check(study, other, kind, None, rng) is None
    exclude_clip(assignment.clip, "It says its name.", by=None)
    assert find_check(study, other, kind, None, rng) is None


def test_a_reported_clip_is_not_repeated():
    study = make_study(teams=1, items=REPEAT_GAP + 1)
    rater, rng = add_rater(study), Random(1)
    first = work(study, rater)[0].clip
    assert find_check(study, rater, Kind.REPEAT, None, rng) == first
    report_problem(first.assignments.create(study=study, rater=add_rater(study)), "names_system")
    assert find_check(study, rater, Kind.REPEAT, None, rng) is None
