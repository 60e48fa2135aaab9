from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection, transaction

from challenge.models import Challenge
from challenge.storage.consistency import consistent_read, read_challenge

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgresql]


@pytest.fixture
def challenge():
    return Challenge.objects.create(name="Before", slug="one")


def rename_elsewhere(name):
    """Another connection commits while this one waits, which would time out if the read held a lock."""

    def rename():
        try:
            with transaction.atomic():
                Challenge.objects.update(name=name)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(rename).result()


def test_a_read_keeps_its_moment_and_no_writer_waits(challenge):
    with consistent_read():
        assert Challenge.objects.get().name == "Before"
        rename_elsewhere("During")
        with consistent_read():
            assert Challenge.objects.get().name == "Before"
        with transaction.atomic():
            assert [row.name for row in Challenge.objects.iterator()] == ["Before"]
        assert Challenge.objects.get().name == "Before"
    assert Challenge.objects.get().name == "During"


def test_a_challenge_that_was_loaded_earlier_is_read_again(challenge):
    rename_elsewhere("Meanwhile")
    with read_challenge(challenge) as current:
        assert current.name == "Meanwhile"


def test_a_write_inside_is_refused_and_later_ones_work(challenge):
    with pytest.raises(DatabaseError, match=r"read-?only"), consistent_read():
        Challenge.objects.update(name="Inside")
    with transaction.atomic():
        Challenge.objects.update(name="After")
    assert Challenge.objects.get().name == "After"
    assert getattr(connection, "transaction_mode", "IMMEDIATE") == "IMMEDIATE"


def test_a_writer_reads_its_own_changes_and_goes_on_writing(challenge):
    with transaction.atomic():
        Challenge.objects.update(name="First")
        with read_challenge(challenge) as current:
            assert current.name == "First"
        Challenge.objects.update(name="Second")
    assert Challenge.objects.get().name == "Second"
