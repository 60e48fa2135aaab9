"""The preview of a ratings table, in which an organizer sees and chooses which column is which."""

import re
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotation.domain.exchange import jobs
from annotation.domain.exchange.imports import Plan, plan_import
from annotation.domain.exchange.scales import dimension_names
from annotation.domain.exchange.uploads import find_waiting_tables
from annotation.domain.studies import study_dimensions
from annotation.domain.tables.choices import IGNORE, SCORE
from annotation.domain.tables.layout import Layout
from annotation.domain.tables.tools import own
from annotation.models import Study
from annotation.views.study_frame import render_study
from challenge.accounts.access import ChallengeRequest
from challenge.domain.uploads import claim_source
from challenge.domain.versions import CURRENT, Versions
from challenge.ui.tags.text import say

COLUMN_FIELD = "column:"
ROWS_SAMPLED = 200
SAMPLES_SHOWN = 3
PROBLEMS_SHOWN = 50


@dataclass(frozen=True)
class ColumnRow:
    heading: str
    samples: list[str]
    use: str


def preview_upload(request: ChallengeRequest, study: Study, upload_id: str) -> HttpResponse:
    """Raises InputError where the file is gone, or is no table at all."""
    upload, options = find_waiting_tables(study.challenge, request.user, upload_id), _options(request.POST)
    plan = plan_import(study, upload.path, upload.name, *jobs.read_options(options))
    if "confirm" in request.POST and not plan.report.errors:
        with claim_source(upload, options) as source:
            jobs.queue_import(study, source, by=request.user)
        return redirect("study-exchange", study.challenge.slug, study.pk)
    problems = [*plan.report.errors, *plan.report.warnings]
    return render_study(
        request,
        study,
        "preview",
        name=upload.name,
        plan=plan,
        tools=sorted({layout.export.tool for layout in plan.layouts} - {""}),
        columns=_columns(study, plan, options["columns"]),
        uses=_uses(study),
        missing=", ".join(options["missing"]),
        versions=_version_choices(study, request.access.hides_teams),
        chosen_versions=options["version"],
        problems=problems[:PROBLEMS_SHOWN],
        more=max(0, len(problems) - PROBLEMS_SHOWN),
    )


def _options(posted: QueryDict) -> dict[str, Any]:
    columns = {key.removeprefix(COLUMN_FIELD): posted[key] for key in posted if key.startswith(COLUMN_FIELD)}
    codes = [code.strip() for code in re.split("[,;，；、]", posted.get("missing", "")[:200])]
    return {"columns": columns, "missing": list(filter(None, codes)), "version": posted.getlist("version")}


def _columns(study: Study, plan: Plan, chosen: dict[str, str]) -> list[ColumnRow]:
    """Each heading once, the used ones first. Our own exports need no choosing."""
    rows: dict[str, ColumnRow] = {}
    for layout in plan.layouts:
        uses = _found_uses(study, layout)
        for index, heading in enumerate(layout.table.header if layout.export.tool != own.TOOL else []):
            cells = dict.fromkeys(filter(None, (row.cells[index] for row in layout.table.rows[:ROWS_SAMPLED])))
            if heading and heading not in rows:
                rows[heading] = ColumnRow(
                    heading, list(cells)[:SAMPLES_SHOWN], chosen.get(heading) or uses.get(index, IGNORE)
                )
    return sorted(rows.values(), key=lambda row: row.use == IGNORE)


def _found_uses(study: Study, layout: Layout) -> dict[int, str]:
    find_dimension = dimension_names(study.challenge.protocol.dimensions).find
    uses = {index: role for role, index in layout.roles.items()}
    for column in layout.score_columns:
        key = find_dimension(column.dimension)
        uses[column.index] = f"{SCORE}:{key}" if key in study.dimensions else SCORE
    return uses


def _uses(study: Study) -> list[tuple[str, str]]:
    return [
        (IGNORE, _("Not used")),
        ("rater", _("Rater")),
        ("system", _("Team")),
        ("item", _("Item, or the clip's file")),
        *(
            (f"{SCORE}:{each.key}", _("Scores: %(dimension)s") % {"dimension": say(each.title)})
            for each in study_dimensions(study)
        ),
        (SCORE, _("Scores")),
        ("dimension", _("Dimension")),
        ("language", _("Language")),
        ("task", _("Task")),
        ("kind", _("Human or judge")),
    ]


def _version_choices(study: Study, hides_teams: bool) -> list[tuple[str, list[tuple[str, str]]]]:
    """A label and its options for each team that has corrected its package."""
    versions = Versions(study.challenge.teams.all())
    corrected = [team for team in versions.teams.values() if len(versions.accepted[team.pk]) > 1]
    if corrected and hides_teams:
        return [(_("Version that was rated"), [(CURRENT, _("The one that counts"))])]
    return [
        (
            _("Version of %(team)s that was rated") % {"team": team.name},
            [
                (f"{team.name}={number}", f"{number}: {submission.file_name}")
                for number, submission in sorted(versions.accepted[team.pk].items())
            ],
        )
        for team in corrected
    ]
