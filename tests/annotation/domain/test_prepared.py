from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from annotation.domain.prepared import Param, Prepared, PreparedInsert, PreparedUpdate
from challenge.models import Challenge, Team

pytestmark = pytest.mark.postgresql


def test_a_prepared_query_gives_what_the_queryset_gives_for_each_set_of_values(db, django_assert_num_queries):
    def teams(challenge, before):
        return Team.objects.filter(challenge=challenge, created_at__lt=before).select_related("challenge", "submission")

    prepared = Prepared(lambda: teams(Param("challenge"), Param("before")))
    names = Prepared(lambda: teams(Param("challenge"), Param("before")).values_list("name", "other_names"))
    soon = timezone.now() + timedelta(hours=1)
    for slug in ("first", "second"):
        challenge = Challenge.objects.create(name=slug, slug=slug)
        team = Team.objects.create(challenge=challenge, name=f"100% {slug}", other_names=["玄武岩"])
        with django_assert_num_queries(1):
            [found] = prepared(challenge=challenge, before=soon)
            assert (found, found.challenge.slug, found.submission) == (team, slug, None)
        assert (found.created_at, found.other_names) == (team.created_at, ["玄武岩"])
        assert names(challenge=challenge.pk, before=soon) == [(team.name, ["玄武岩"])]
        assert prepared.first(challenge=challenge, before=team.created_at) is None


def test_a_prepared_update_changes_only_its_fields_of_one_row(db):
    changed, other = (Challenge.objects.create(name=slug, slug=slug) for slug in ("first", "second"))
    changed.deadline, changed.name = timezone.now(), "not saved"
    PreparedUpdate(Challenge, "deadline", max_attempts=F("max_attempts") + 1)(changed)
    assert list(Challenge.objects.values_list("name", "deadline", "max_attempts")) == [
        ("first", changed.deadline, 4),
        (other.name, None, 3),
    ]


def test_a_prepared_insert_stores_given_values_and_defaults(db):
    challenge, before = Challenge.objects.create(name="Cup", slug="cup"), timezone.now()
    PreparedInsert(Team)(Team(challenge=challenge, name=name, other_names=[name]) for name in ("100%s", "玄武岩"))
    stored = challenge.teams.filter(created_at__gte=before, submission=None).values_list("name", "other_names")
    assert list(stored) == [("100%s", ["100%s"]), ("玄武岩", ["玄武岩"])]
