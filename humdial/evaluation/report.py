"""One system's report: a single web page in both languages, which needs no server and no network."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from challenge.models import Team
from challenge.ui.tags.text import say
from humdial.evaluation.worst_items import WorstItem, find_worst
from scoring.aggregators.results import OVERALL, Column
from scoring.domain.exports.feedback import list_feedback
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import describe_method
from scoring.domain.exports.record import Record
from scoring.domain.exports.reports import STYLESHEETS
from scoring.domain.leaderboard.grids import Cell, Heading
from scoring.domain.leaderboard.plots import step_plot
from scoring.domain.leaderboard.titles import say_note
from scoring.domain.result_formats import format_value
from scoring.domain.scorecards import Scorecard

LANGUAGES = {"en": "en", "zh-Hans": "zh-hans"}  # Django's code for each of HTML's
PROBLEMS_SHOWN = 50


@dataclass(frozen=True)
class ShownItem:
    """Its words stand in the page once for each language, and its sound only once."""

    words: dict[str, str]
    players: list[tuple[dict[str, str], str]]


def render_report(scorecard: Scorecard, team: Team, worst: int) -> str:
    record = replace(gather_record(team.challenge), item_names={}, frozen_results=scorecard.results)
    items = find_worst(team, list_feedback(record)[team.name], worst)
    script = _read_static("humdial/evaluation/report.js")
    context = {
        "scorecard": scorecard,
        "styles": _read_static(*STYLESHEETS, "humdial/evaluation/report.css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "summary": _render_part("summary", lambda: _summary_context(scorecard) | {"has_items": bool(items)}),
        "items": list(map(_show_item, items)),
        "method": _render_part("method", lambda: _method_context(scorecard, record)),
        "download": _in_each_language(lambda: _("Download the figures and the evidence (JSON)")),
    }
    return render_to_string("humdial/evaluation/report.html", context)


def _read_static(*names: str) -> SafeString:
    return mark_safe("".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in names))


def _in_each_language(make_words: Callable[[], str]) -> dict[str, str]:
    words = {}
    for tag, code in LANGUAGES.items():
        with translation.override(code):
            words[tag] = make_words()
    return words


def _render_part(part: str, make_context: Callable[[], dict[str, Any]]) -> dict[str, str]:
    return _in_each_language(lambda: render_to_string(f"humdial/evaluation/{part}.html", make_context()))


def _summary_context(scorecard: Scorecard) -> dict[str, Any]:
    results = scorecard.results
    scopes = [OVERALL, *results.languages] if len(results.languages) > 1 else [OVERALL]

    def cell(column: Column, scope: str) -> Cell:
        figure = scorecard.figure(column.key, scope)
        return Cell(Heading(column, figure.count, None), figure)

    def rows(columns: list[Column]) -> list[list[Cell]]:
        return [[cell(column, scope) for scope in scopes] for column in scorecard.scored_columns(columns)]

    return {
        "scorecard": scorecard,
        "standing": scorecard.standing,
        "scopes": scopes,
        "rows": rows(results.columns),
        "final": format_value(scorecard.final, results.columns[0]) if scorecard.final is not None else "",
        "notes": [say_note(note) for note in results.notes if note.warning],
        "tables": [(t, shown, step_plot(t, results)) for t in results.tables if (shown := rows(t.columns))],
    }


def _show_item(item: WorstItem) -> ShownItem:
    players = [(_in_each_language(partial(say, player.title)), player.address) for player in item.players]
    return ShownItem(_render_part("item", lambda: {"item": item}), players)


def _method_context(scorecard: Scorecard, record: Record) -> dict[str, Any]:
    of_a_challenge = {_("Challenge"), _("Signature"), _("Comparison of pairs")}
    problems = [problem for problem in scorecard.problems if problem.severity == "warning"]
    return {
        "method": [fact for fact in describe_method(record, keys=False) if fact[0] not in of_a_challenge],
        "problems": problems[:PROBLEMS_SHOWN],
        "problem_count": len(problems),
    }
