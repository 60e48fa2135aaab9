"""How the figures came about, in the reader's language."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from annotation.domain.monitoring.backgrounds import describe_totals
from annotation.models import Rater, Source, Study
from challenge.models import Challenge
from challenge.protocol import find_protocol_warnings
from challenge.protocol.prompts import supplied_prompt_hashes
from challenge.readers.datasheet import SYNTHETIC_CAVEAT
from challenge.readers.drive_summary import describe_drive
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.results import FINAL, Column, Results
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.exports.record import Record
from scoring.domain.exports.setting_titles import describe_setting
from scoring.domain.leaderboard.titles import SOURCES, say_note


def caveats(record: Record) -> list[str]:
    """The warnings that every export of the figures must carry."""
    warnings = [say_note(note) for note in record.results.notes if note.warning]
    return [*status_caveats(record.results, record.snapshot), *warnings]


def status_caveats(results: Results, data: Snapshot | Challenge) -> list[str]:
    """The warnings that name no team, and so are fit for any team's feedback."""
    found = []
    if data.simulated:
        found.append(_("Simulated data: these scores say nothing about real systems."))
    if data.synthetic:
        found.append(say(SYNTHETIC_CAVEAT))
    if not results.complete:
        found.append(_("Provisional: some items are unscored."))
    return found


def describe_method(record: Record, *, keys: bool = True) -> Iterator[tuple[str, str]]:
    """With `keys`, settings, dimensions and columns go by the keys that scripts look for. A report uses words."""
    protocol, results = record.protocol, record.results
    yield _("Challenge"), record.name
    yield _("Protocol"), f"{say(protocol.title)} ({protocol.name})"
    yield _("Signature"), record.signature or _("None: these figures are not frozen, and may still change.")
    if record.public_key:
        yield _("Public key (Ed25519)"), record.public_key
    yield _("Languages"), ", ".join(map(language_title, results.languages))
    yield _("Items"), str(len(record.snapshot.items))
    yield _("Final"), _equation(record, keys) or _("This protocol defines no overall score.")
    for note in [*caveats(record), *(say_note(note) for note in results.notes if not note.warning)]:
        yield _("Note"), note
    for problem in find_protocol_warnings(protocol):
        yield _("Note"), say(problem)
    for name, value in results.method.items():
        yield (name, _text(value)) if keys else describe_setting(name, value)
    for dimension in protocol.dimensions:
        parts = [say(dimension.title), say(SOURCES[dimension.scored_by])]
        if dimension.penalty_score is not None:
            parts.append(_("a missing or faulty reply gets %(score)s") % {"score": dimension.penalty_score})
        yield (dimension.key, " · ".join(parts)) if keys else (parts[0], " · ".join(parts[1:]))
    for column in results.columns:
        if keys and column.key != FINAL and column.dimensions != (column.key,):
            yield column.key, full_title(column)
    for team in record.snapshot.teams:
        if digest := team.details.get("image_digest"):
            yield f"{team.name} · {_('Image digest')}", digest
        if digest := team.details.get("description_sha256"):
            yield f"{team.name} · {_('System description')}", f"SHA-256 {digest}"
        for title, fact in describe_drive(team.details["drive"]) if "drive" in team.details else ():
            yield f"{team.name} · {say(title)}", say(fact)
    yield from _describe_judging(record, keys)
    for scorer in record.models.get("scorers", []):
        yield _("Scorer"), " · ".join(filter(None, [scorer["scorer"], scorer["signature"], scorer["transcriber"]]))
    for panel in record.models.get("panels", []):
        sources = record.rating_sources[panel["study"], panel["language"]]
        yield _("Panel"), " · ".join(filter(None, _describe_panel(panel, sources)))
    for crowd in record.models.get("crowds", []):
        yield _("Crowd"), " · ".join(filter(None, _describe_crowd(crowd)))
    if counted := record.snapshot.counted_ratings():
        figures = {"ratings": len(counted), "raters": len({rating.rater for rating in counted})}
        yield _("Ratings"), _("%(ratings)s ratings by %(raters)s raters count.") % figures
    yield _("Software"), record.software or f"humdial-eval {settings.HUMDIAL_VERSION}"


def study_title(name: str) -> str:
    return say(Study(name=name).title)


def full_title(column: Column) -> str:
    """The title with its group and its unit, for places where the column stands alone."""
    title = " · ".join(dict.fromkeys(filter(None, [say(column.group), say(column.title)])))
    return f"{title} ({column.unit})" if column.unit else title


def _describe_judging(record: Record, keys: bool) -> Iterator[tuple[str, str]]:
    verdicts = [verdict for verdict in record.snapshot.verdicts if verdict.scores]
    imported = {verdict.judge for verdict in verdicts if verdict.source == "import"}
    for judge in record.models.get("judges", []):
        origin = _("imported, so its prompt and settings are unknown") if judge["judge"] in imported else ""
        counts = _("%(official)s of its %(verdicts)s verdicts count") % judge
        parts = [judge["judge"], judge["model"], _text(judge["settings"]), origin, counts]
        yield _("Judge"), " · ".join(filter(None, parts))
    if overruled := sum(verdict.official and verdict.source == "overruling" for verdict in verdicts):
        yield _("Judge"), _("Verdicts overruled by a person: %(count)s.") % {"count": overruled}
    tasks_by_hash = defaultdict(list)
    for task, digest in supplied_prompt_hashes(record.protocol).items():
        tasks_by_hash[digest].append(task if keys else say(record.protocol.task(task).title))
    for digest, tasks in tasks_by_hash.items():
        parts = [", ".join(tasks), f"SHA-256 {digest}", _("replies are not fenced off from the instructions")]
        yield _("Supplied prompt"), " · ".join(parts)


def _describe_panel(panel: dict[str, Any], sources: Counter[str]) -> Iterator[str]:
    """The headphone check is known only of the rating page, and loudness only of audio that came from here."""
    yield study_title(panel["study"])
    yield language_title(panel["language"])
    yield _("%(raters)s raters (%(simulated)s simulated), and %(excluded)s excluded") % panel
    if sources[Source.PAGE]:
        yield _("%(passed_headphone_check)s passed the headphone check") % panel
    if played := sources[Source.PAGE] + sources[Source.KIT]:
        loudness = _("loudness levelled") if panel["level_loudness"] else _("loudness as submitted")
        if panel.get("loudness_changed"):
            loudness = _("loudness levelling was switched during the study")
        part = {"count": played, "loudness": loudness}
        yield loudness if played == sources.total() else _("%(count)s ratings with %(loudness)s") % part
    if imported := sources[Source.IMPORT]:
        yield _("%(count)s ratings imported, with unknown listening conditions") % {"count": imported}
    answers = {"education": Rater.Education, "experience": Rater.Experience, "proficiency": Rater.Proficiency}
    for question, choices in answers.items():
        yield ", ".join(f"{label}: {panel[question][key]}" for key, label in choices.choices if key in panel[question])
    for title, counts in describe_totals(panel.get("backgrounds", {})):
        yield f"{title} ({counts})"


def _describe_crowd(crowd: dict[str, Any]) -> list[str]:
    counts = _(
        "%(people)s took part: %(completed)s completed a batch, %(failed_headphones)s failed the headphone check, "
        "%(not_qualified)s did not pass the qualifying set, %(failed_checks)s failed checks or had to be excluded, "
        "and %(unfinished)s did not finish"
    )
    return [study_title(crowd["study"]), language_title(crowd["language"]), counts % crowd]


def _equation(record: Record, keys: bool) -> str:
    weighted = [column for column in record.results.columns if column.weight]
    if record.results.has_final and not weighted:
        return say(record.results.columns[0].title)
    return " + ".join(f"{column.weight:g} × {column.key if keys else say(column.title)}" for column in weighted)


def _text(value: Any) -> str:
    if isinstance(value, dict) and "template" not in value:
        return json.dumps(value, ensure_ascii=False, sort_keys=True) if value else ""
    return say(value)
