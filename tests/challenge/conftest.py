import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from challenge.domain.challenges import create_challenge
from challenge.domain.imports import Source, queue_testset
from challenge.jobs.execution import run_due_jobs
from challenge.protocol import read_protocol_source
from tests.fixtures.replay import replayed


@replayed
def create_track1(name):
    return create_challenge(name, read_protocol_source("humdial-track1"))


@replayed
def import_testset(challenge, folder):
    queue_testset(challenge, Source(folder))
    run_due_jobs()
    return challenge


@pytest.fixture
def challenge(db):
    """Track I, with nothing imported."""
    return create_track1("Spring round")


@pytest.fixture
def other_challenge(db):
    return create_challenge("Autumn round", read_protocol_source("humdial-track1"))


@pytest.fixture
def with_testset(challenge, track1_corpus):
    import_testset(challenge, track1_corpus / "testset").refresh_from_db()


@pytest.fixture
def organizing(challenge, member, client_of):
    """The client of an organizer of `challenge` who is no site administrator."""
    return client_of(member(challenge))


@pytest.fixture
def zipped():
    """zipped(folder) is the folder as an uploaded ZIP. `without` leaves out the files whose names end so."""

    def pack(folder, without=()):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in sorted(folder.rglob("*")):
                if not file.name.endswith(without):
                    archive.write(file, file.relative_to(folder))
        return SimpleUploadedFile(f"{folder.name}.zip", content.getvalue())

    return pack
