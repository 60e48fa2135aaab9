"""The optional questions about a rater. Their answers leave the database only as totals."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf.locale import LANG_INFO
from django.utils.translation import gettext_lazy as _

from annotation.models import Rater

# The totals of fewer people would be little else than their own answers.
FEWEST_REPORTED = 5
UNDISCLOSED = "undisclosed"
_LANGUAGES = [
    "ar",
    "bn",
    "nl",
    "en",
    "fr",
    "de",
    "el",
    "hi",
    "id",
    "it",
    "ja",
    "ko",
    "fa",
    "pl",
    "pt",
    "ru",
    "es",
    "sw",
    "ta",
    "tr",
    "uk",
    "ur",
    "vi",
]

Totals = dict[str, dict[str, int]]  # by question, then by answer


@dataclass(frozen=True)
class Question:
    """Every answer is one of a list, since typed words could name the person."""

    title: Any
    answers: Mapping[str, Any]


def _question(title: Any, answers: Mapping[str, Any]) -> Question:
    return Question(title, {**answers, UNDISCLOSED: _("Prefer not to say")})


QUESTIONS = {
    "age": _question(
        _("Age"), {band: band.replace("-", "–") for band in ["18-24", "25-34", "35-44", "45-54", "55-64", "65+"]}
    ),
    "gender": _question(_("Gender"), {"woman": _("Woman"), "man": _("Man"), "other": _("Another gender")}),
    "native_language": _question(
        _("Native language"),
        {
            "zh": _("Chinese"),
            **{code: _(str(LANG_INFO[code]["name"])) for code in _LANGUAGES},
            "other": _("Another language"),
        },
    ),
    "headphones": _question(
        _("Listening with"),
        {
            "over_ear": _("Headphones over or on the ears"),
            "in_ear": _("Earphones in the ears"),
            "speakers": _("Loudspeakers"),
        },
    ),
}


def total_backgrounds(raters: Iterable[Rater]) -> Totals:
    """Each question is counted by itself, so that answers cannot be combined. Empty while too few were asked."""
    given = [rater.background for rater in raters if rater.background]
    if len(given) < FEWEST_REPORTED:
        return {}
    counts = {key: Counter(answers.get(key, UNDISCLOSED) for answers in given) for key in QUESTIONS}
    return {key: {each: counts[key][each] for each in QUESTIONS[key].answers if counts[key][each]} for key in QUESTIONS}


def describe_totals(totals: Totals) -> list[tuple[str, str]]:
    """Each question's title, and its answers with their counts."""
    return [
        (question.title, ", ".join(f"{label}: {own[each]}" for each, label in question.answers.items() if each in own))
        for key, question in QUESTIONS.items()
        if (own := totals.get(key))
    ]
