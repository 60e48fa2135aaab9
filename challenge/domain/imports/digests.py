"""Telling whether two packages hold the same replies, without telling which of those replies are scored."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from challenge.common.packages import Member
from challenge.common.problems import InputError
from challenge.common.text import digest_of
from challenge.readers.intake import Intake, ItemData, Reader


def digest_all_turns(reader: Reader, intake: Intake, items: Sequence[ItemData]) -> str:
    """Covers every reply that could be scored, for all that a team knows. Empty where the protocol hides none."""
    possible = reader.without_labels(items)
    if possible == items:
        return ""
    skim = _Skim(intake)
    with suppress(InputError):  # The import has passed, so what is wrong here lies in a turn that is not scored.
        for response in reader.read_submission(skim, possible):
            skim.digests.append(response.digest)
    return digest_of([intake.options.get("channel") or "", skim.digests])


class _Skim(Intake):
    """Only hashes the audio, since decoding every turn would make an import several times slower."""

    def __init__(self, intake: Intake) -> None:
        super().__init__(intake.package, options=intake.options)
        self.digests: list[str] = []

    def take_audio(self, member: Member, *arguments: Any, **options: Any) -> None:
        digest = hashlib.sha256()
        for chunk in self.package.chunks(member):
            digest.update(chunk)
        self.digests.append(digest.hexdigest())
