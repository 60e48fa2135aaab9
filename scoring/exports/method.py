"""How the figures came about, in the reader's language."""

import json
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from annotation.models import Rater
from challenge.templatetags.wording import language_title, say
from scoring.exports.record import Record
from scoring.leaderboard.wording import SOURCES
from scoring.results import FINAL, Column, Results


def caveats(record: Record) -> list[str]:
    """What must go wherever the figures go."""
    warnings = [say(note.message) for note in record.results.notes if note.warning]
    return [*status_caveats(record.results, record.snapshot.simulated), *warnings]


def status_caveats(results: Results, simulated: bool) -> list[str]:
    """Those that name no team."""
    found = []
    if simulated:
        found.append(_("Simulated data: these scores say nothing about real systems."))
    if not results.complete:
        found.append(_("Provisional: some items are unscored."))
    return found


def describe_method(record: Record) -> Iterator[tuple[str, str]]:
    protocol, results = record.protocol, record.results
    yield _("Challenge"), record.name
    yield _("Protocol"), f"{say(protocol.title)} ({protocol.name})"
    yield _("Signature"), record.signature or _("None: these figures are not frozen, and may still change.")
    yield _("Languages"), ", ".join(map(language_title, results.languages))
    yield _("Items"), str(len(record.snapshot.items))
    yield _("Final"), _equation(record) or _("This protocol defines no overall score.")
    for note in [*caveats(record), *(say(note.message) for note in results.notes if not note.warning)]:
        yield _("Note"), note
    for name, value in results.method.items():
        yield name, _text(value)
    for dimension in protocol.dimensions:
        parts = [say(dimension.title), say(SOURCES[dimension.scored_by])]
        if dimension.penalty_score is not None:
            parts.append(_("a missing or faulty reply gets %(score)s") % {"score": dimension.penalty_score})
        yield dimension.key, " · ".join(parts)
    for column in results.columns:
        if column.key != FINAL and column.dimensions != (column.key,):
            yield column.key, full_title(column)
    for judge in record.models.get("judges", []):
        counts = _("%(official)s of its %(verdicts)s verdicts count") % judge
        yield _("Judge"), " · ".join(filter(None, [judge["judge"], judge["model"], _text(judge["settings"]), counts]))
    for scorer in record.models.get("scorers", []):
        yield _("Scorer"), " · ".join(filter(None, [scorer["scorer"], scorer["signature"], scorer["transcriber"]]))
    for panel in record.models.get("panels", []):
        yield _("Panel"), " · ".join(filter(None, _describe_panel(panel)))
    counted = list(record.snapshot.counted_ratings())
    if counted:
        figures = {"ratings": len(counted), "raters": len({rating.rater for rating in counted})}
        yield _("Ratings"), _("%(ratings)s ratings by %(raters)s raters count.") % figures
    yield _("Software"), f"humdial-eval {settings.HUMDIAL_VERSION}"


def full_title(column: Column) -> str:
    """With its group and its unit, for where it stands alone."""
    title = " · ".join(dict.fromkeys(filter(None, [say(column.group), say(column.title)])))
    return f"{title} ({column.unit})" if column.unit else title


def _describe_panel(panel: dict[str, Any]) -> Iterator[str]:
    yield panel["study"]
    yield language_title(panel["language"])
    yield _("%(raters)s raters (%(simulated)s simulated), and %(excluded)s excluded") % panel
    yield _("%(passed_headphone_check)s passed the headphone check") % panel
    yield _("loudness levelled") if panel["level_loudness"] else _("loudness as submitted")
    answers = {"education": Rater.Education, "experience": Rater.Experience, "proficiency": Rater.Proficiency}
    for question, choices in answers.items():
        yield ", ".join(f"{label}: {panel[question][key]}" for key, label in choices.choices if key in panel[question])


def _equation(record: Record) -> str:
    return " + ".join(f"{column.weight:g} × {column.key}" for column in record.results.columns if column.weight)


def _text(value: Any) -> str:
    if isinstance(value, dict) and "template" not in value:
        return json.dumps(value, ensure_ascii=False, sort_keys=True) if value else ""
    return say(value)
