from collections import Counter

import pytest

from authoring.domain.actors import actors_in_both_splits, add_actor, give_link, invite_actor
from authoring.domain.casting import cast_lines, cast_part, cast_scripts, current_takes, lines_of, uncast_parts
from authoring.domain.takes import store_take
from authoring.models import Casting
from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge
from challenge.domain.events.joining import create_event
from challenge.protocol import read_protocol_source
from tests.fixtures.actors import approved_script, ready_actor, spoken, wav_of

THIRD_PARTY = {"task": "others_talk_to_user_after", "lines": ("en-user-request1", "en-other-third")}


@pytest.fixture
def duplex(db):
    return create_challenge("Duplex", read_protocol_source("humdial-track2"))


def test_parts_are_shared_evenly_within_language_split_and_task(duplex):
    for task in ("ask", "deny") * 4:
        approved_script(duplex, task)
    dev, chinese = approved_script(duplex, split="dev"), approved_script(duplex, language="zh")
    approved_script(duplex, status="draft")
    for name, split in (("Ann", "test"), ("Bob", "test"), ("Dee", "dev")):
        add_actor(duplex, name, "en", split, by=None)
    add_actor(duplex, "A voice", "zh", "test", by=None, synthetic=True)
    assert (cast_scripts(duplex, by=None), cast_scripts(duplex, by=None)) == (9, 0)
    parts = Counter(Casting.objects.values_list("actor__name", "script__task"))
    assert parts == {("Dee", "ask"): 1, **{(name, task): 2 for name in ("Ann", "Bob") for task in ("ask", "deny")}}
    assert dev.castings.get().actor.name == "Dee"
    assert uncast_parts(duplex) == [(chinese.pk, "zh", "test", "user", 2)]


def test_a_second_speaker_is_another_actor(duplex):
    script, ann = approved_script(duplex, **THIRD_PARTY), ready_actor(duplex, "Ann")
    cast_scripts(duplex, by=None)
    assert [line.actor_id for line in cast_lines(duplex)] == [ann.pk, None]
    with pytest.raises(InputError, match="two voices"):
        cast_part(script, "other", ann, by=None)
    bob = ready_actor(duplex, "Bob")
    cast_scripts(duplex, by=None)
    assert [line.number for line in lines_of(bob)] == [2]


def test_a_begun_part_moves_only_by_hand_and_then_loses_its_takes(duplex):
    begun, _ = approved_script(duplex), approved_script(duplex)
    ann = ready_actor(duplex, "Ann")
    cast_scripts(duplex, by=None)
    store_take(begun.lines.first(), wav_of(spoken()), source="booth")
    bob = ready_actor(duplex, "Bob")
    cast_scripts(duplex, by=None, anew=True)
    assert [line.actor_id for line in cast_lines(duplex)] == [ann.pk, ann.pk, bob.pk, bob.pk]
    with pytest.raises(InputError, match="of its split"):
        cast_part(begun, "user", ready_actor(duplex, "Dee", split="dev"), by=None)
    cast_part(begun, "user", bob, by=None)
    assert not ann.takes.exists()


@pytest.mark.parametrize(
    "edit",
    [
        lambda script: script.lines.update(text="Other words."),
        lambda script: script.lines.update(emotion="sad"),
        lambda script: script.challenge.scripts.update(split="dev"),
        lambda script: script.challenge.scripts.update(status="rejected"),
    ],
)
def test_a_take_stops_counting_when_its_script_changes(duplex, edit):
    script, _ = approved_script(duplex), ready_actor(duplex, "Ann")
    cast_scripts(duplex, by=None)
    take = store_take(script.lines.first(), wav_of(spoken()), source="booth")
    assert list(current_takes(duplex)) == [take]
    edit(script)
    assert list(current_takes(duplex)) == []


def test_over_an_event_a_person_has_one_split_and_one_link(duplex, client):
    other = create_challenge("Other", duplex.protocol_source)
    add_actor(other, "Early", "en", "dev", by=None)
    early = add_actor(duplex, "Early", "en", "test", by=None)
    other.event = create_event("Event", duplex)
    other.save()
    approved_script(duplex)
    assert (actors_in_both_splits(duplex), cast_scripts(duplex, by=None)) == ([early], 0)

    path = give_link(add_actor(duplex, "Ann Lee", "en", "test", by=None), by=None)
    with pytest.raises(InputError, match="test split of Duplex"):
        add_actor(other, "ann  LEE", "en", "dev", by=None)
    with pytest.raises(InputError, match="an actor here already"):
        add_actor(duplex, "Ann Lee", "zh", "test", by=None)
    assert invite_actor(add_actor(other, "Ann Lee", "en", "test", by=None), by=None) is None
    assert client.get(path).url == "/c/duplex/record/"
    assert client.get("/c/other/record/").status_code == 200
