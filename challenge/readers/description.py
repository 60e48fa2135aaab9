"""Finds the system description, a PDF, in a submission."""

from challenge.common import limits
from challenge.readers.intake import Intake


def read_description(intake: Intake) -> bytes | None:
    found = [member for member in intake.package.members if member.path.suffix.lower() == ".pdf"]
    if not found:
        return None
    member = max(found, key=lambda member: "description" in member.path.name.lower())
    if member.size > limits.DOCUMENT_BYTES:
        limit = limits.DOCUMENT_BYTES // limits.MB
        intake.report.warning("This PDF is over %(limit)s MB, so it was not kept.", file=str(member), limit=limit)
        return None
    content = b"".join(intake.package.chunks(member))
    if not is_pdf(content):
        intake.report.warning("This file is no PDF, so it was not kept.", file=str(member))
        return None
    return content


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]
