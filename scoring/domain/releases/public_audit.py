"""What a release's public page says of the judge audit, if an organizer chooses to show it."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from challenge.common.problems import InputError, Message
from scoring.domain import archive_schema as schema
from scoring.domain.audit.corrected import CorrectedLeaderboard
from scoring.domain.audit.explanations import HEADLINES, TONES, explain
from scoring.domain.exports.record import Record
from scoring.domain.releases.encoding import decode, encode
from scoring.maths.calibration import Conclusion


@dataclass(frozen=True)
class Finding:
    judge: str
    dimension: str
    language: str
    conclusion: Conclusion
    sentences: list[Message]

    @property
    def headline(self) -> Message:
        return HEADLINES[self.conclusion]

    @property
    def tone(self) -> str:
        return TONES[self.conclusion]


class PublicAudit(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    findings: list[Finding]
    corrected: CorrectedLeaderboard | None


def encode_public_audit(record: Record) -> str:
    """Every conclusion on a judge whose verdicts count, so that nobody can publish only the pleasing ones."""
    counting = {(each.judge, key) for each in record.snapshot.verdicts if each.official for key in each.scores}
    findings = [
        vars(Finding(each.judge, each.dimension, each.language, each.conclusion, explain(each)))
        for each in record.calibrations
        if each.clips
        and (each.judge, each.dimension) in counting
        and record.protocol.dimension(each.dimension).scored_by == "judge"
    ]
    if not findings:
        raise InputError("This release holds no audit of the official judge. Have a sample rated, and freeze again.")
    corrected = record.corrected and schema.CORRECTED_LEADERBOARD.write(record.corrected)
    return encode({"findings": findings, "corrected": corrected}, None).decode()


def decode_public_audit(text: str) -> PublicAudit:
    written = decode(text)
    corrected = written["corrected"] and schema.CORRECTED_LEADERBOARD.read(written["corrected"])
    return PublicAudit.model_validate({**written, "corrected": corrected})
