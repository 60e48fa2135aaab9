"""What a release says of appeals. Neither the team's words nor the organizers' answer is ever part of it."""

from typing import Any

from challenge.common.problems import Message
from challenge.models import Challenge, Team
from challenge.models.log import name_item
from judging.domain.verdicts import counting_verdicts
from scoring.models import Appeal

# A page names no item and no score: with a blind item's name, they would give away its label.
ON_THE_PAGE = ("number", "team", "release", "outcome", "changed", "superseded")


def list_outcomes(challenge: Challenge) -> list[dict[str, Any]]:
    """For the archive. An outcome is `superseded` if its reply, or the scores that it gave, no longer count."""
    appeals = list(challenge.appeals.select_related("response__team", "response__item", "release"))
    counting = counting_verdicts(challenge, responses=[each.response_id for each in appeals]) if appeals else {}
    outcomes = []
    for appeal in appeals:
        response, verdict = appeal.response, counting.get(appeal.response_id)
        stands = response.current and verdict is not None and appeal.after.items() <= verdict.scores.items()
        outcomes.append(
            {
                "number": appeal.number,
                "team": response.team.name,
                "item": name_item(response.item),
                "release": appeal.release.number,
                "outcome": appeal.state if appeal.is_decided else Appeal.State.OPEN.value,
                "before": appeal.before if appeal.is_decided else {},
                "after": appeal.after,
                "changed": appeal.is_decided and appeal.before != appeal.after,
                "superseded": bool(appeal.after) and not stands,
            }
        )
    return outcomes


def for_the_page(outcomes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: outcome[key] for key in ON_THE_PAGE} for outcome in outcomes]


def describe_open_appeals(challenge: Challenge) -> Message | None:
    """Those of a team that is out can change nothing, so they are not counted."""
    undecided = challenge.appeals.filter(state__in=Appeal.UNDECIDED).exclude(response__team__status__in=Team.OUT)
    if count := undecided.count():
        return Message("Appeals that await a decision: %(count)s. They may still change the results.", count=count)
    return None
