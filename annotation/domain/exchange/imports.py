"""Import ratings from tables or from a kit's filled sheets, all of them or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db import transaction

from annotation.domain.exchange.kit_sheets import (
    Filled,
    is_kit_header,
    is_kit_sheet,
    read_filled_sheets,
    report_problems,
)
from annotation.domain.exchange.kits import discard_finished_kits
from annotation.domain.exchange.row_matches import Matched, match_rows
from annotation.domain.exchange.scales import dimension_names
from annotation.domain.ratings import record_ratings
from annotation.domain.studies import refuse_side_by_side
from annotation.domain.tables.choices import Choices
from annotation.domain.tables.files import JSON_SUFFIXES, find_tables, recognise_tables
from annotation.domain.tables.layout import Layout
from annotation.domain.tables.reader import NO_CHOICES, parse_exports
from annotation.domain.tables.tools.export import Export
from annotation.models import Rater, Source, Study
from challenge.common.packages import Package
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.common.tables.reader import Table, read_table_bytes, refuse_large_table
from challenge.domain.versions import Versions
from challenge.models import User
from challenge.models.log import log_action

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
# A sheet may also come back like this, and must not be passed over unseen.
UNREAD_SUFFIXES = (*JSON_SUFFIXES, ".txt", ".ods", ".numbers", ".et", ".xlsb", ".zip", ".rar", ".7z")
OFFICE_LOCK_FILE = "~$"


@dataclass(frozen=True)
class Imported:
    """Counts of single scores, and of the raters who were new."""

    added: int
    superseded: int
    unchanged: int
    new_raters: int
    warnings: list[Problem]
    held_back: int = 0
    layouts: list[Layout] = field(default_factory=list)

    @property
    def summary(self) -> Message:
        counts = Message(
            "Ratings added: %(added)s, corrected: %(superseded)s, unchanged: %(unchanged)s. New raters: %(raters)s.",
            added=self.added,
            superseded=self.superseded,
            unchanged=self.unchanged,
            raters=self.new_raters,
        )
        if self.held_back:
            return Message("%(summary)s Held back: %(count)s.", summary=counts, count=self.held_back)
        return counts


@dataclass(frozen=True)
class Plan:
    """What an import would store. It may go ahead only if the report has no errors."""

    layouts: list[Layout]
    matched: Matched
    filled: Filled
    report: Report

    @property
    def scores(self) -> int:
        return sum(len(rating.scores) for rating in [*self.matched.ratings, *self.filled.ratings])

    @property
    def held_back(self) -> int:
        return self.matched.held_back + self.filled.held_back


def plan_import(
    study: Study, path: Path, name: str, choices: Choices = NO_CHOICES, versions: Sequence[str] = ()
) -> Plan:
    """Reads and matches everything, and stores nothing. Raises InputError only where no table could be read."""
    refuse_side_by_side(study)
    if study.state == Study.State.CLOSED:
        raise InputError("Rating is closed. Reopen it before importing ratings.")
    if not study.clips.exists():
        raise InputError("There are no clips to rate yet. Import the test set and a submission first.")
    rated = Versions(study.challenge.teams.all(), versions)
    choices = replace(choices, find_dimension=dimension_names(study.challenge.protocol.dimensions).find)

    report = Report()
    sheets: list[Table] = []
    exports: list[Export] = []
    for file, data in _read_files(path, name, report):
        tables = find_tables(data, file, choices, report, is_kit_header)
        sheets += filter(is_kit_sheet, tables)
        exports += recognise_tables([table for table in tables if not is_kit_sheet(table)], report)
    filled = read_filled_sheets(study, sheets, report, choices, rated)
    rows, layouts = parse_exports(exports, choices, report, ["item"])
    matched = match_rows(study, rows, report, rated)
    if not (rows or filled.ratings or filled.problems or report.problems):
        report.error("The table has no scores.", file=name)
    return Plan(layouts, matched, filled, report)


def import_ratings(
    study: Study,
    path: Path,
    *,
    name: str = "",
    by: User | None = None,
    choices: Choices = NO_CHOICES,
    versions: Sequence[str] = (),
) -> Imported:
    """`path` is a table, or a folder or ZIP of tables. Raises InputError with every problem found.

    `versions` says which version of the teams' packages was rated, in the forms that `Versions` takes.
    """
    name = name or path.resolve().name
    plan = plan_import(study, path, name, choices, versions)
    matched, filled, report = plan.matched, plan.filled, plan.report
    report.raise_errors()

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
            held_back=plan.held_back,
            layouts=plan.layouts,
        )
        if imported.added or imported.superseded:
            message = Message("Imported %(file)s. %(summary)s", file=name, summary=imported.summary)
            log_action(study.challenge, by, "ratings.imported", message)
    if filled.ratings or filled.problems:
        discard_finished_kits(study)
    return imported


def _read_files(path: Path, name: str, report: Report) -> Iterator[tuple[str, bytes]]:
    if not path.is_dir() and not name.lower().endswith(".zip"):
        yield name, read_table_bytes(path, name)
        return
    with Package(path, name) as package:
        files = [member for member in package.members if not member.path.name.startswith(OFFICE_LOCK_FILE)]
        members = [member for member in files if member.path.suffix.lower() in TABLE_SUFFIXES]
        # Beside tables, JSON is more likely a tool's settings than its results.
        members = members or [member for member in files if member.path.suffix.lower() in JSON_SUFFIXES]
        if not members:
            raise InputError("There is no CSV, TSV or XLSX file in it.", file=name)
        read = set(members)
        for member in files:
            if member.path.suffix.lower() in UNREAD_SUFFIXES and member not in read:
                report.warning(
                    "This file was not read. If it holds ratings, save them as XLSX or CSV, or import it by itself.",
                    file=str(member),
                )
        refuse_large_table(sum(member.size for member in members), name)
        for member in members:
            yield str(member), b"".join(package.chunks(member))
