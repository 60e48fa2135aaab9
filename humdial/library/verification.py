"""`humdial.verify`: whether a release's figures follow from its evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from challenge.common.problems import Message, Problem
from challenge.readers.datasheet import SYNTHETIC_CAVEAT
from humdial.library.arguments import AnyPath, existing_path, unreadable_as_input_error
from scoring.domain.releases.verification import Verification, verify_archive


@dataclass(frozen=True)
class VerifyResult:
    signature: str
    figures: int  # How many figures were compared.
    release: dict[str, Any]  # The archive's release.json.
    public_key: str | None  # The key that signed the archive.
    key_checked: bool  # Whether that is the key that the caller gave.
    caveat: Message | None  # What an intact archive does not prove.
    correction: Message | None  # Set if the aggregator was corrected since, and gives other figures today.
    differences: list[Message]
    warnings: list[Problem]

    @property
    def intact(self) -> bool:
        return not self.differences

    def as_json(self) -> dict[str, Any]:
        facts = ("intact", "signature", "figures", "release", "public_key", "key_checked")
        return {
            **{name: getattr(self, name) for name in facts},
            "caveat": self.caveat and str(self.caveat),
            "correction": self.correction and str(self.correction),
            "differences": list(map(str, self.differences)),
            "warnings": list(map(str, self.warnings)),
        }


@unreadable_as_input_error()
def verify(file: AnyPath, *, signature: str = "", public_key: str | None = None) -> VerifyResult:
    """Computes every figure of a release again. `file` is its ZIP, or the folder that it was unpacked to.

    An altered archive gives a result that is not `intact`. InputError says that the file is no release at all.
    """
    found = verify_archive(existing_path(file), signature, public_key)
    return VerifyResult(
        signature=found.signature,
        figures=found.figures,
        release=found.about,
        public_key=found.public_key or None,
        key_checked=found.key_checked,
        caveat=found.caveat,
        correction=found.correction,
        differences=found.differences,
        warnings=[*(Problem("warning", each) for each in _doubts(found) if found.intact), *found.warnings],
    )


def _doubts(found: Verification) -> Iterator[Message]:
    if "|data:simulated|" in found.signature:
        yield Message("Its data is simulated, and says nothing about real systems.")
    if "|data:synthetic|" in found.signature:
        yield SYNTHETIC_CAVEAT
    if found.about.get("unscored"):
        yield Message(
            "It was frozen with scores outstanding (%(count)s): %(reason)s",
            count=found.about["unscored"],
            reason=found.about.get("accepted_because"),
        )
    if found.caveat:
        yield found.caveat
