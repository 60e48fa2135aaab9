"""Checking an archive: its hashes, its signature and seal, and every figure against its evidence."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from challenge.common.message_codes import code_of
from challenge.common.problems import InputError, Message, Problem
from challenge.protocol import find_protocol_warnings
from scoring.aggregators.base import aggregate, latest_version
from scoring.domain import archive_schema as schema
from scoring.domain.archive_schema import ABOUT, RESULTS
from scoring.domain.exports.record import Record
from scoring.domain.releases.archive import (
    Manifest,
    compute_audit_figures,
    compute_figures,
    open_record,
    read_archive,
    sha256,
    sign,
)
from scoring.domain.releases.encoding import Files, encode, find_repeated_keys, is_message
from scoring.domain.releases.seals import parse_public_key

TOLERANCE = 1e-6  # far below what is shown, and above what differs between processors and versions of SciPy
ROW_NAMES = ("team", "first", "second", "study", "language", "item", "dimension", "judge", "key")
# What the figures' code raises on evidence that no challenge could have produced.
BROKEN_CONTENT = (InputError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

Leaf = tuple[str, Any, Any]  # a place, the archive's value there, and the recomputed one


@dataclass
class Verification:
    signature: str
    about: dict[str, Any] = field(default_factory=dict)
    figures: int = 0  # how many were compared
    differences: list[Message] = field(default_factory=list)
    public_key: str = ""  # of the seal, where there is one and it holds
    key_checked: bool = False  # whether that is the key that the caller expected
    correction: Message | None = None  # set if the aggregator was corrected since, and gives other figures today
    warnings: list[Problem] = field(default_factory=list)  # about the protocol; they never make an archive fail

    @property
    def intact(self) -> bool:
        return not self.differences

    @property
    def caveat(self) -> Message | None:
        """What an intact archive does not prove."""
        if not self.intact:
            return None
        if self.correction and not self.key_checked:
            return Message("%(correction)s %(key)s", correction=self.correction, key=self._unchecked_key())
        return self.correction if self.key_checked else self._unchecked_key()

    def _unchecked_key(self) -> Message:
        if self.public_key:
            return Message(
                "Its key was not checked, and anyone can sign an archive with a key of their own. "
                "Give --public-key with the key on the challenge's public page."
            )
        return Message(
            "It has no Ed25519 signature, so nothing shows who made it, and release.json is unsigned: anyone could "
            "have changed its note, author, time, number, challenge's name and reason for accepting unscored items."
        )


def verify_archive(path: Path, expected_signature: str = "", public_key: str | None = None) -> Verification:
    """Raises InputError only for a file that is no release at all, and for text that is no public key."""
    expected_key = None if public_key is None else parse_public_key(public_key)
    manifest, files = read_archive(path)
    verification = Verification(manifest.signature, differences=list(_altered_files(manifest, files)))
    if expected_signature and expected_signature.strip() != manifest.signature:
        verification.differences.append(Message("Its signature is not the one that you expected."))
    _check_seal(verification, manifest, expected_key)
    try:
        verification.differences += _ambiguous_files(files)
        _recompute(verification, files)
    except BROKEN_CONTENT as error:
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        verification.differences.append(Message("The figures cannot be computed again (%(cause)s).", cause=cause))
    return verification


def _altered_files(manifest: Manifest, files: Files) -> Iterator[Message]:
    for name in sorted(manifest.files.keys() | files.keys()):
        if name not in files:
            yield Message("%(file)s is missing.", file=name)
        elif name not in manifest.files:
            yield Message("%(file)s was added.", file=name)
        elif sha256(files[name]) != manifest.files[name]:
            yield Message("%(file)s was altered.", file=name)


def _check_seal(verification: Verification, manifest: Manifest, expected_key: str | None) -> None:
    seal = manifest.ed25519
    if seal is None:
        if expected_key:
            verification.differences.append(Message("You gave a public key, but it has no Ed25519 signature."))
    elif not seal.covers(manifest.sealed_content):
        verification.differences.append(Message("Its Ed25519 signature is false: it was altered after it was signed."))
    else:
        verification.public_key, verification.key_checked = seal.public_key, seal.public_key == expected_key
        if expected_key and not verification.key_checked:
            message = Message("It was signed with another key than you expected: %(key)s", key=seal.public_key)
            verification.differences.append(message)


def _ambiguous_files(files: Files) -> Iterator[Message]:
    for name, data in sorted(files.items()):
        if name.endswith((".json", ".jsonl")):
            for problem in find_repeated_keys(name, data):
                yield Message("%(place)s: %(problem)s", place=problem.place, problem=problem.message)


def _recompute(verification: Verification, files: Files) -> None:
    record = open_record(files)
    verification.about = json.loads(files[ABOUT])
    verification.warnings = find_protocol_warnings(record.protocol, schema.PROTOCOL)
    if (signature := sign(files, record)) != verification.signature:
        verification.differences.append(
            Message("Its content has another signature: %(signature)s", signature=signature)
        )
    facts: dict[str, Any] = {"simulated": record.snapshot.simulated}
    version, latest = record.aggregator_version or 1, latest_version(record.protocol)
    if version > latest:
        figures = compute_audit_figures(record)
        verification.differences.append(
            Message(
                "Its leaderboard was not computed again: it names version %(version)s of its aggregator, and the "
                "latest here is %(latest)s. Only its files, signatures, agreement and calibration were checked. "
                "Upgrade humdial-eval.",
                version=version,
                latest=latest,
            )
        )
    else:
        figures, facts["unscored"] = compute_figures(record), record.results.unscored
    leaves = [_leaves(ABOUT, {key: verification.about[key] for key in facts}, facts)]
    leaves += [_compare_file(name, files, recomputed) for name, recomputed in figures.items()]
    for place, stored, recomputed in chain(*leaves):
        verification.figures += _is_number(recomputed)
        if not _same(stored, recomputed):
            verification.differences.append(
                Message(
                    "%(place)s: the archive says %(stored)s, but its evidence gives %(recomputed)s.",
                    place=place,
                    stored=_shown(stored),
                    recomputed=_shown(recomputed),
                )
            )
    schema.LEADERBOARD.read(json.loads(files[RESULTS]))  # A figure that was taken out would escape the comparison.
    if version < latest:
        verification.correction = _describe_correction(record, files, latest)


def _describe_correction(record: Record, files: Files, latest: int) -> Message | None:
    """Anyone can name an old version for the sake of its mistakes, so the reader is told when they matter."""
    today = schema.LEADERBOARD.write(aggregate(record.protocol, record.snapshot))
    count = sum(not _same(stored, recomputed) for _, stored, recomputed in _compare_file(RESULTS, files, today))
    if not count:
        return None
    return Message(
        "Its leaderboard follows from the evidence only under version %(version)s of its aggregator, which has since "
        "been corrected. Figures that differ under version %(latest)s: %(count)s.",
        version=record.aggregator_version,
        latest=latest,
        count=count,
    )


def _compare_file(name: str, files: Files, recomputed: Any) -> Iterator[Leaf]:
    return _leaves(name, json.loads(files[name]), json.loads(encode(recomputed, None)))


def _leaves(place: str, stored: Any, recomputed: Any) -> Iterator[Leaf]:
    """Pairs the archive's values with the recomputed ones.

    A later version may replace a message, or add a field, column, table or note, so none of that is a difference. The
    signature holds the archive to the words and fields that it was made with.
    """
    if is_message(stored) and is_message(recomputed) and stored["template"] != recomputed["template"]:
        return
    if isinstance(stored, dict) and isinstance(recomputed, dict):
        for key in sorted(stored, key=lambda key: key not in ("standings", "final", "rank")):
            yield from _leaves(f"{place} / {key}", stored[key], recomputed.get(key))
    elif isinstance(stored, list) and isinstance(recomputed, list):
        ours, theirs = _by_name(stored), _by_name(recomputed)
        names = ours if place.endswith((" / columns", " / tables")) else ours | theirs
        for name in names:
            if not place.endswith(" / notes") or (name in ours and name in theirs):
                yield from _leaves(f"{place} / {name}", ours.get(name), theirs.get(name))
    else:
        yield place, stored, recomputed


def _by_name(rows: list[Any]) -> dict[str, Any]:
    """Rows are matched by what they are about, so that one team's move does not make every row differ."""
    named: dict[str, Any] = {}
    for position, row in enumerate(rows, 1):
        name = _name_of(row) if isinstance(row, dict) else ""
        named[name if name and name not in named else f"{name}#{position}"] = row
    return named


def _name_of(row: dict[str, Any]) -> str:
    if is_message(row.get("message")):
        return code_of(row["message"]["template"])
    return " ".join(str(row[key]) for key in ROW_NAMES if key in row)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _same(stored: Any, recomputed: Any) -> bool:
    if _is_number(stored) and _is_number(recomputed):
        return math.isclose(stored, recomputed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return bool(stored == recomputed)


def _shown(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)[:80]
