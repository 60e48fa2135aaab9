"""Reading a release archive in place of a table, for `humdial agreement`, `calibrate` and `preferences`."""

import zipfile
from pathlib import Path, PurePosixPath

from annotation.domain.tables.comparisons.rows import AnswerRow
from annotation.domain.tables.reader import RatingsTable
from annotation.domain.tables.rows import RatingRow
from annotation.domain.tables.tools.own import only_answers
from challenge.common.problems import InputError
from scoring.domain.archive_schema import MANIFEST
from scoring.domain.comparisons.formats import answer_rows
from scoring.domain.exports.record import Record
from scoring.domain.releases.archive import open_record, read_archive, sha256
from scoring.domain.releases.verification import BROKEN_CONTENT


def is_release(path: Path) -> bool:
    """A release is a ZIP, or the folder that it was unpacked to. A workbook is a ZIP too, but has no manifest."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return any(PurePosixPath(name).name == MANIFEST for name in archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def open_release(path: Path) -> Record:
    """Refuses an archive whose files differ from its manifest. Only `humdial verify` checks the figures."""
    manifest, files = read_archive(path)
    damaged = InputError("This release is damaged or was altered. “humdial verify” says where.", file=path.name)
    if any(name not in files or sha256(files[name]) != digest for name, digest in manifest.files.items()):
        raise damaged
    try:
        return open_record(files, manifest.signature)
    except BROKEN_CONTENT:
        raise damaged from None


def standing_ratings(record: Record, file: str) -> RatingsTable:
    items = {item.id: item for item in record.snapshot.items}
    scales = {dimension.key: tuple(dimension.values) for dimension in record.protocol.dimensions}
    rows = [
        RatingRow(
            rater=rating.rater,
            system=rating.team,
            item=items[rating.item].key,
            language=items[rating.item].language,
            dimension=rating.dimension,
            score=rating.score,
            task=items[rating.item].task,
            file=file,
            levels=scales[rating.dimension],
            study=rating.study,
        )
        for rating in record.snapshot.ratings
        if rating.stands
    ]
    if not rows and any(test.answers for test in record.snapshot.comparisons):
        raise only_answers(file)
    if not rows:
        raise InputError("This release holds no ratings.", file=file)
    return RatingsTable(rows, [])


def standing_answers(record: Record, file: str) -> list[AnswerRow]:
    tests = record.snapshot.comparisons
    rows = [row for test in tests for answer, row in answer_rows(test) if answer.stands]
    if not rows:
        raise InputError("This file holds no answers of a side-by-side test.", file=file)
    return rows
