"""Most tests start from replayed rows, so a replay must leave what the real set-up leaves."""

import pytest
from django.core import serializers
from django.core.files.storage import default_storage
from django.db import transaction

from challenge.models import Challenge, Item, Job, Response, Team
from challenge.storage.audio import audio_name
from humdial.demo.challenges import import_corpus
from tests.fixtures.replay import replayed


@pytest.fixture
def builds():
    return []


@pytest.fixture
def import_and_undo(db, track1_corpus, builds):
    @replayed
    def build(name):
        builds.append(name)
        return import_corpus(name, "humdial-track1", track1_corpus)

    def run(name="One"):
        with transaction.atomic():
            challenge = build(name)
            rows = [row for model in (Item, Team, Response, Job) for row in model.objects.order_by("pk")]
            rows = serializers.serialize("python", rows)
            Team.objects.create(challenge=challenge, name="Later")
            transaction.set_rollback(True)
        return rows

    return run


def test_a_replay_gives_the_same_rows_until_a_file_or_the_database_differs(import_and_undo, builds):
    built = import_and_undo()
    assert import_and_undo() == built
    assert len(builds) == 1

    lost = audio_name(built[0]["fields"]["audio"]["turn0"]["sha256"])
    default_storage.delete(lost)
    import_and_undo()
    assert (len(builds), default_storage.exists(lost)) == (2, True)

    Challenge.objects.create(name="Earlier", slug="earlier")
    import_and_undo()
    assert len(builds) == 3
