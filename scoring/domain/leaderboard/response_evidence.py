"""Everything on record about one response, arranged for its page."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.models import Clip, Kind, Method, Rater, Rating, Study
from challenge.models import Challenge, Response
from challenge.protocol import Protocol
from challenge.readers.content import has_simulated_user
from challenge.ui.tags.text import say
from judging.domain.verdicts import counting_verdicts, verdicts_of
from judging.models import Verdict

CONVERSATION_KEYS = frozenset({"turns", "scored_turn", "replies"})


@dataclass(frozen=True)
class Exchange:
    text: str
    emotion: str
    audio: str
    reply: str | None
    scored: bool
    simulated: bool  # whether the user was


@dataclass
class RatingRow:
    """One rater's answers at one time."""

    rater: str
    rated_at: datetime
    left_out: str  # why it does not enter the score
    scores: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class VerdictCard:
    verdict: Verdict
    counts: bool
    scores: list[tuple[str, Any, str]]  # the dimension's title, the score, the reason


def conversation(challenge: Challenge, response: Response) -> list[Exchange]:
    """The turns up to the scored one. Empty where an item is not a dialogue."""
    item, replies = response.item, response.content.get("replies", [])
    content = item.content | response.content  # A simulated user's turns come with the response.
    turns = content.get("turns", [])
    scored = content.get("scored_turn", len(turns) - 1)
    recordings = dict(_recordings(challenge, response))
    return [
        Exchange(
            text=turn.get("text", ""),
            emotion=turn.get("emotion", ""),
            audio=recordings.get(role, ""),
            reply=replies[position] if position < len(replies) else None,
            scored=position == scored,
            simulated=has_simulated_user(item.content),
        )
        for position, turn in enumerate(turns[: scored + 1])
        for role in [f"turn{position}"]
    ]


def other_recordings(challenge: Challenge, response: Response) -> list[tuple[str, str]]:
    """The role and address of each recording that the conversation does not show."""
    turns = (response.item.content | response.content).get("turns", [])
    shown = {"reply", *(f"turn{position}" for position in range(len(turns)))} if turns else set()
    return [(role, address) for role, address in _recordings(challenge, response) if role not in shown]


def _recordings(challenge: Challenge, response: Response) -> list[tuple[str, str]]:
    return [
        (role, reverse(page, args=[challenge.slug, owner.pk, role]))
        for page, owner in (("item-audio", response.item), ("response-audio", response))
        for role in owner.audio
    ]


def other_content(response: Response) -> list[tuple[str, str]]:
    """What a protocol keeps beside the conversation, such as the options of a question."""
    item = response.item
    shown = CONVERSATION_KEYS if (item.content | response.content).get("turns") else frozenset()
    entries = [*item.tags.items(), *item.content.items(), *response.content.items()]
    return [(key, as_text(value)) for key, value in entries if key not in shown and value not in (None, "", {}, [])]


def as_text(value: Any) -> str:
    if isinstance(value, dict) and "template" in value:
        return say(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def rating_rows(response: Response) -> list[RatingRow]:
    """Those that count first. Gold clips and traps were made from this reply, but are not it."""
    ratings = Rating.objects.filter(clip__response=response, clip__kind=Kind.REAL, study__method=Method.RATING)
    rows: dict[tuple[int, datetime | None], RatingRow] = {}
    for rating in ratings.select_related("rater", "study", "clip").order_by("id"):
        key = rating.assignment_id, None if rating.current else rating.rated_at
        row = rows.setdefault(key, RatingRow(rating.rater.name, rating.rated_at, _why_left_out(rating)))
        row.scores[rating.dimension] = rating.value
    return sorted(rows.values(), key=lambda row: bool(row.left_out))


def _why_left_out(rating: Rating) -> str:
    reasons = {
        _("Corrected later"): not rating.current,
        _("Judge audit"): rating.study.purpose != Study.Purpose.OFFICIAL,
        _("Hidden repeat"): rating.kind == Kind.REPEAT,
        _("Rater excluded"): rating.rater.state == Rater.State.EXCLUDED,
        _("Clip excluded"): rating.clip.state == Clip.State.EXCLUDED,
        _("Clip retired"): rating.clip.state == Clip.State.RETIRED,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def verdict_cards(challenge: Challenge, response: Response) -> list[VerdictCard]:
    """The one that counts first, and then the others from the newest."""
    counting = counting_verdicts(challenge, responses=[response.pk]).get(response.pk)
    titles = dimension_titles(challenge.protocol)
    judged = challenge.protocol.dimensions_of(response.item.task, "judge")
    penalised = all(dimension.is_penalised(response.faults) for dimension in judged)
    cards = [
        VerdictCard(
            verdict,
            counts=counting is not None and verdict.pk == counting.id and response.current and not penalised,
            scores=[
                (titles.get(key, key), score, verdict.reasons.get(key, "")) for key, score in verdict.scores.items()
            ],
        )
        for verdict in verdicts_of(response)
    ]
    return sorted(cards, key=lambda card: not card.counts)


def dimension_titles(protocol: Protocol) -> dict[str, str]:
    return {dimension.key: say(dimension.title) for dimension in protocol.dimensions}
