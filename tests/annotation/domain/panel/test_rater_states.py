"""Pausing, revoking and excluding, in every order."""

from importlib import import_module
from itertools import permutations
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from annotation.domain.panel.invitations import give_link, invite_rater, revoke_link
from annotation.domain.panel.raters import exclude_rater, pause_rater, restore_rater, resume_rater
from annotation.models import Rater
from challenge.common.problems import InputError, Message
from challenge.models.log import log_action
from tests.fixtures.studies import make_study

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]

DO = {
    "pause": lambda rater: pause_rater(rater, by=None),
    "revoke": lambda rater: revoke_link(rater, by=None),
    "exclude": lambda rater: exclude_rater(rater, "careless", by=None),
}
UNDO = {
    "pause": lambda rater: resume_rater(rater, by=None),
    "revoke": lambda rater: give_link(rater, by=None),
    "exclude": lambda rater: restore_rater(rater, "a mistake", by=None),
}


@pytest.fixture
def challenge():
    return make_study(teams=0, items=0).challenge


def state_under(decisions):
    return "excluded" if "exclude" in decisions else "paused" if decisions else "active"


@pytest.mark.parametrize("order", [*permutations(DO, 2), *permutations(DO)], ids=" ".join)
def test_undoing_a_decision_undoes_only_that_one(challenge, order):
    for number, undoing in enumerate(permutations(order)):
        rater, in_force = invite_rater(challenge, f"Ann {number}", "en", by=None).rater, set()
        for step, is_undoing in [*((step, False) for step in order), *((step, True) for step in undoing)]:
            # Only an active rater can be paused, and an excluded one cannot be told to go on.
            refused = step == "pause" and (
                ("exclude" in in_force or "pause" not in in_force) if is_undoing else bool(in_force)
            )
            act = (UNDO if is_undoing else DO)[step]
            if refused:
                with pytest.raises(InputError):
                    act(rater)
            else:
                act(Rater.objects.get(pk=rater.pk))
                in_force ^= {step}
            assert Rater.objects.get(pk=rater.pk).state == state_under(in_force), (undoing, step)


def test_the_migration_finds_out_why_raters_of_the_first_release_are_not_active(challenge):
    histories = {
        "paused": ("paused", [], (True, False)),
        "revoked": ("paused", ["link.revoked", "rater.paused"], (False, True)),
        "both": ("paused", ["rater.paused", "link.revoked"], (True, True)),
        "excluded": ("excluded", ["rater.paused", "rater.resumed", "rater.excluded"], (False, False)),
        "paused, excluded": ("excluded", ["rater.paused", "rater.excluded"], (True, False)),
        "excluded, revoked": ("excluded", ["rater.excluded", "link.revoked"], (False, True)),
    }
    for name, (state, actions, _) in histories.items():
        rater = invite_rater(challenge, name, "en", by=None).rater
        Rater.objects.filter(pk=rater.pk).update(state=state)
        for action in actions:
            log_action(challenge, None, action, Message("%(name)s", name=name))
        if "link.revoked" in actions:
            rater.user.links.update(revoked_at=rater.created_at)

    migration = import_module("annotation.migrations.0003_fill_in_causes_of_pause")
    migration.fill_in_causes(apps, SimpleNamespace(connection=connection))
    found = {rater.name: (rater.paused_by_organizer, rater.link_revoked) for rater in challenge.raters.all()}
    assert found == {name: causes for name, (_, _, causes) in histories.items()}
