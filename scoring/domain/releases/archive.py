"""Writing and reading a release archive, and working out its content signature. None of it needs Django."""

import hashlib
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import BaseModel, ConfigDict, ValidationError

from challenge.common import limits
from challenge.common.packages import Package
from challenge.common.problems import InputError
from challenge.common.text import digest_of
from scoring.domain import archive_schema as schema
from scoring.domain.archive_schema import ABOUT, FORMAT, MANIFEST, MODELS, PROTOCOL
from scoring.domain.exports.record import Record
from scoring.domain.releases.encoding import Files, decode_evidence, encode, find_repeated_keys
from scoring.domain.releases.seals import Seal, make_seal

MOST_COMPRESSION = 100  # evidence packs to about a tenth, and a ZIP made to exhaust memory to a thousandth
FIXED_TIME = (1980, 1, 1, 0, 0, 0)


class Manifest(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)  # so that the seal is checked on all that the file says

    format: int
    signature: str
    files: dict[str, str]  # the SHA-256 of every other file
    ed25519: Seal | None = None  # archives of version 0.1.0 have none

    @property
    def sealed_content(self) -> dict[str, Any]:
        return self.model_dump(exclude={"ed25519"})


def compute_figures(record: Record) -> dict[str, Any]:
    """Everything that follows from the protocol and the evidence, by file."""
    figures: dict[str, Any] = {
        schema.RESULTS: schema.LEADERBOARD.write(record.results),
        **compute_audit_figures(record),
    }
    if record.archives_corrected:
        figures[schema.CORRECTED] = record.corrected and schema.CORRECTED_LEADERBOARD.write(record.corrected)
    return figures


def compute_audit_figures(record: Record) -> dict[str, Any]:
    """The figures that need no aggregator, by file."""
    calibrations = [each if record.archives_corrected else replace(each, corrected=[]) for each in record.calibrations]
    comparisons = [schema.COMPARISON_RESULTS.write(each) for each in record.comparisons]
    return {
        **({schema.COMPARISONS: comparisons} if comparisons else {}),
        schema.AGREEMENTS: [group.as_json() for group in record.agreements],
        schema.CALIBRATIONS: [schema.CALIBRATION.write(calibration) for calibration in calibrations],
    }


def sign(files: Files, record: Record) -> str:
    """Returns the content signature: one line that names what shaped the figures, and ends in a hash of it all.

    The hash leaves out when and by whom a release was made, so that the same content has the same signature anywhere.
    It also leaves out the figures' numbers, whose last digits vary with the processor. `verify` computes those again.
    """
    content = {
        name: digest_of(_without_numbers(data)) if name.startswith("figures/") else sha256(data)
        for name, data in files.items()
        if name != ABOUT
    }
    judges = {verdict.judge for verdict in record.snapshot.verdicts if verdict.official and verdict.judge}
    parts = {
        "humdial-release": FORMAT,
        "protocol": record.protocol.name,
        **({} if record.aggregator_version == 1 else {"aggregator": record.aggregator_version}),
        "data": "simulated" if record.snapshot.simulated else "synthetic" if record.snapshot.synthetic else "real",
        "teams": len(record.snapshot.teams),
        "items": len(record.snapshot.items),
        "ratings": len(record.snapshot.counted_opinions()),
        "judge": "+".join(sorted(re.sub(r"[^\w./-]+", "-", judge) for judge in judges))[:100] or "none",
        "sha256": digest_of(content),
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _without_numbers(data: bytes) -> Any:
    return json.loads(data, parse_int=lambda _: 0, parse_float=lambda _: 0)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_archive(target: IO[bytes], files: Files, signature: str, key: Ed25519PrivateKey | None = None) -> None:
    manifest = Manifest(format=FORMAT, signature=signature, files={name: sha256(data) for name, data in files.items()})
    manifest.ed25519 = make_seal(key, manifest.sealed_content) if key else None
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in [(MANIFEST, encode(manifest.model_dump(exclude_none=True))), *sorted(files.items())]:
            entry = zipfile.ZipInfo(name, FIXED_TIME)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def read_archive(path: Path) -> tuple[Manifest, Files]:
    """`path` is a ZIP, or the folder that it was unpacked to."""
    with Package(path) as package:
        found = next((member for member in package.members if member.path.name == MANIFEST), None)
        if found is None:
            raise InputError("This is not a release: it has no manifest.json.", file=package.name)
        unpacked = sum(member.size for member in package.members)
        if path.is_file() and unpacked > max(limits.GB, MOST_COMPRESSION * path.stat().st_size):
            raise InputError("A release may unpack to at most 1 GB, or 100 times its own size.", file=package.name)
        manifest = _check_manifest(package.read_json(found))
        if repeated := list(find_repeated_keys(MANIFEST, package.read_text(found).encode())):
            raise InputError.of(repeated)
        files = {
            _inside(member.path, found.path.parent): b"".join(package.chunks(member))
            for member in package.members
            if member is not found
        }
    return manifest, files


def open_record(files: Files, signature: str = "") -> Record:
    about, source, models = json.loads(files[ABOUT]), files[PROTOCOL].decode(), json.loads(files[MODELS])
    version = about.get("aggregator_version", 1)  # Archives of version 0.1.0 name none.
    if type(version) is not int or version < 1:
        raise ValueError(f"aggregator_version in {ABOUT} must be a whole number from 1.")
    name, snapshot, software = about["challenge"], decode_evidence(files), about.get("software", "")
    record = Record(name, source, snapshot, models, signature, software=software, aggregator_version=version)
    record.archives_corrected = schema.CORRECTED in files
    return record


def _inside(path: PurePosixPath, root: PurePosixPath) -> str:
    return str(path.relative_to(root)) if path.is_relative_to(root) else f"../{path}"


def _check_manifest(value: Any) -> Manifest:
    if isinstance(value, dict) and isinstance(value.get("format"), int) and value["format"] != FORMAT:
        raise InputError(
            "This release has format %(format)s, and this version reads format %(known)s. Upgrade humdial-eval.",
            file=MANIFEST,
            format=value["format"],
            known=FORMAT,
        )
    try:
        return Manifest.model_validate(value)
    except ValidationError:
        raise InputError("This is not a release's manifest.", file=MANIFEST) from None
