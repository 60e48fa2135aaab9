import errno
import io
import os
import tracemalloc
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.common import limits
from challenge.common.problems import InputError
from challenge.domain import uploads
from challenge.domain.uploads import append_piece, begin_upload, claim_upload
from challenge.models import Upload


@pytest.fixture
def begin(challenge, organizing):
    def post(client=organizing, **fields):
        fields = {"name": "outputs.zip", "size": 10, "fingerprint": "a", **fields}
        return client.post(reverse("upload-begin", args=[challenge.slug]), fields).json()

    return post


@pytest.fixture
def user(challenge, member):
    return member(challenge)


def send(client, upload, offset, data):
    return client.patch(upload["url"], data, headers={"Upload-Offset": str(offset)})


def test_the_same_file_goes_on_where_it_stopped_and_another_starts_afresh(organizing, begin):
    send(organizing, begin(), 0, b"01234")
    assert begin(fingerprint="b")["received"] == 0
    resumed = begin()
    assert send(organizing, resumed, resumed["received"], b"56789").json()["received"] == 10
    assert Upload.objects.get(pk=resumed["id"]).path.read_bytes() == b"0123456789"


@pytest.mark.parametrize("offset", [0, 7])
def test_a_piece_out_of_step_changes_nothing_and_is_told_the_offset(organizing, begin, offset):
    upload = begin()
    send(organizing, upload, 0, b"01234")
    response = send(organizing, upload, offset, b"xxx")
    assert (response.status_code, response.json()["received"]) == (409, 5)
    assert Upload.objects.get().path.read_bytes() == b"01234"


@pytest.mark.parametrize(("offset", "data"), [(0, b"x" * 11), ("first", b"x"), (-1, b"x")])
def test_a_malformed_piece_is_refused(organizing, begin, offset, data):
    assert send(organizing, begin(), offset, data).status_code == 400
    assert Upload.objects.get().received == 0


def test_nobody_else_can_add_to_an_upload(begin, user, client_of):
    assert send(client_of(user), begin(), 0, b"x").status_code == 404


@pytest.mark.parametrize(("size", "complaint"), [(0, "empty"), (limits.PACKAGE_BYTES + 1, "at most 32 GB")])
def test_a_size_past_the_limits_is_refused_before_any_byte(begin, size, complaint):
    assert complaint in begin(size=size)["error"]


def test_a_file_that_would_fill_the_disk_is_refused(begin, monkeypatch):
    monkeypatch.setattr(uploads, "SPARE_BYTES", 2**60)
    assert "no room" in begin()["error"]


def test_a_piece_counts_only_as_far_as_it_reached_the_disk(challenge, user, monkeypatch):
    upload = begin_upload(challenge, user, "C:\\Users\\li\\outputs.zip", 10)
    append_piece(upload, 0, io.BytesIO(b"012"), 8)

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="no room"):
        append_piece(upload, 3, io.BytesIO(b"345"), 3)
    assert list(Upload.objects.values_list("name", "received")) == [("outputs.zip", 3)]


def test_a_large_piece_does_not_sit_in_memory(challenge, user, tmp_path):
    size = 32 * limits.MB
    upload = begin_upload(challenge, user, "large.zip", size)
    with (tmp_path / "large").open("w+b") as source:
        source.truncate(size)
        tracemalloc.start()
        append_piece(upload, 0, source, size)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert upload.complete
    assert peak < 4 * limits.MB


def test_abandoned_and_surplus_uploads_are_dropped_with_their_files(challenge, user, member):
    abandoned = begin_upload(challenge, member(challenge), "old.zip", 1)
    Upload.objects.update(updated_at=timezone.now() - timedelta(days=8))
    own = [begin_upload(challenge, user, f"{number}.zip", 1) for number in range(4)]
    assert [upload.path.exists() for upload in (abandoned, *own)] == [False, False, True, True, True]


def test_an_upload_is_claimed_once_and_only_when_whole(challenge, user):
    upload = begin_upload(challenge, user, "outputs.zip", 2)
    with pytest.raises(InputError, match="Only 0 of 2"), claim_upload(upload):
        pass
    append_piece(upload, 0, io.BytesIO(b"PK"), 2)
    with pytest.raises(InputError, match="refused"), claim_upload(upload):
        raise InputError("refused")
    with claim_upload(upload) as path:
        assert path.read_bytes() == b"PK"
    with pytest.raises(InputError, match="handed in already"), claim_upload(upload):
        pass
