from random import Random

import pytest
from django.core.management import call_command

from challenge.models import User
from tests.fixtures.chance import same_draws


def draws(name):
    with same_draws(name):
        return Random().random(), Random().random()


def test_unseeded_generators_repeat_by_name_and_still_differ_from_one_another():
    assert draws("one") == draws("one")
    assert len({*draws("one"), *draws("two")}) == 4


@pytest.mark.django_db(transaction=True)
def test_row_ids_on_sqlite_do_not_depend_on_earlier_tests(settings):
    earlier = User.objects.create(username="earlier")

    call_command("flush", interactive=False, reset_sequences=False, verbosity=0)

    is_sqlite = "sqlite" in settings.DATABASES["default"]["ENGINE"]
    assert (User.objects.create(username="later").pk == earlier.pk) is is_sqlite
