"""Import ratings from tables or from a kit's filled sheets, all of them or none."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from annotation.exchange.filled import is_kit_header, is_kit_sheet, read_filled_sheets, report_problems
from annotation.exchange.matching import match_rows
from annotation.models import Rater, Source, Study
from annotation.ratings import record_ratings
from annotation.ratingtables.layout import looks_like_header
from annotation.ratingtables.reading import parse_ratings
from challenge.log import log_action
from challenge.models import User
from challenge.packages import Package
from challenge.problems import InputError, Message, Problem, Report
from challenge.tables.reading import Table, parse_tables, read_tables, refuse_large_table

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
OFFICE_LOCK_FILE = "~$"


@dataclass(frozen=True)
class Imported:
    """Counts of single scores, and of the raters who were new."""

    added: int
    superseded: int
    unchanged: int
    new_raters: int
    warnings: list[Problem]

    @property
    def summary(self) -> Message:
        return Message(
            "Ratings added: %(added)s, corrected: %(superseded)s, unchanged: %(unchanged)s. New raters: %(raters)s.",
            added=self.added,
            superseded=self.superseded,
            unchanged=self.unchanged,
            raters=self.new_raters,
        )


def import_ratings(study: Study, path: Path, *, name: str = "", by: User | None = None) -> Imported:
    """`path` is a table, or a folder or ZIP of tables. Raises InputError with every problem found."""
    name = name or path.resolve().name
    if study.state == Study.State.CLOSED:
        raise InputError("Rating is closed. Reopen it before importing ratings.")
    if not study.clips.exists():
        raise InputError("There are no clips to rate yet. Import the test set and a submission first.")

    report = Report()
    tables = list(_read_all_tables(path, name))
    filled = read_filled_sheets(study, [table for table in tables if is_kit_sheet(table)], report)
    rows = [row for table in tables if not is_kit_sheet(table) for row in parse_ratings(table, report, ["system"])]
    matched = match_rows(study, rows, report)
    report.raise_errors()
    if not (rows or filled.ratings or filled.problems or report.warnings):
        raise InputError("The table has no scores.", file=name)

    with transaction.atomic():
        Rater.objects.bulk_create(matched.new_raters)
        batches = [(Source.IMPORT, matched.ratings), (Source.KIT, filled.ratings)]
        recorded = [record_ratings(study, ratings, source, by, reason=name) for source, ratings in batches if ratings]
        report_problems(filled.problems)
        imported = Imported(
            added=sum(each.added for each in recorded),
            superseded=sum(each.superseded for each in recorded),
            unchanged=sum(each.unchanged for each in recorded),
            new_raters=len(matched.new_raters),
            warnings=report.warnings,
        )
        if imported.added or imported.superseded:
            message = Message("Imported %(file)s. %(summary)s", file=name, summary=imported.summary)
            log_action(study.challenge, by, "ratings.imported", message)
    return imported


def _read_all_tables(path: Path, name: str) -> Iterator[Table]:
    if not path.is_dir() and not name.lower().endswith(".zip"):
        yield from read_tables(path, _is_header, name=name)
        return
    with Package(path, name) as package:
        members = [
            member
            for member in package.members
            if member.path.suffix.lower() in TABLE_SUFFIXES and not member.path.name.startswith(OFFICE_LOCK_FILE)
        ]
        if not members:
            raise InputError("There is no CSV, TSV or XLSX file in it.", file=name)
        refuse_large_table(sum(member.size for member in members), name)
        for member in members:
            yield from parse_tables(b"".join(package.chunks(member)), str(member), _is_header)


def _is_header(cells: list[str]) -> bool:
    return is_kit_header(cells) or looks_like_header(cells)
