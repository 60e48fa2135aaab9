"""When a team may appeal, and of what."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.domain.deadlines import YEARS
from challenge.domain.team_inputs import known_names
from challenge.domain.teams import refuse_departed
from challenge.models import Challenge, Response, Team, User
from challenge.models.log import log_action, name_item
from challenge.storage.consistency import lock
from scoring.domain.releases.publication import released_feedback
from scoring.models import Appeal, Feedback
from scoring.models.appeals import APPEAL_CHARACTERS

MOST_APPEALS = 1000


def set_appeal_window(challenge: Challenge, closes: datetime | None, most: int, by: User | None = None) -> None:
    """A team's window opens when it is shown its scores. Without `closes`, the challenge takes no appeals."""
    if not 1 <= most <= MOST_APPEALS or (closes and closes.year not in YEARS):
        raise InputError("Allow from 1 to %(limit)s appeals, until a year from 2000 to 2199.", limit=MOST_APPEALS)
    before = _shown(challenge)
    challenge.appeals_close, challenge.max_appeals = closes, most
    with transaction.atomic():
        challenge.save(update_fields=["appeals_close", "max_appeals"])
        if changes := describe_changes(before, _shown(challenge)):
            log_action(challenge, by, "appeal.window", with_changes(Message("Changed the rules of appeals."), changes))


def _shown(challenge: Challenge) -> dict[Label, object]:
    return {
        Message("Appeals close"): challenge.appeals_close and challenge.appeals_close.isoformat(" ", "minutes"),
        Message("Appeals for each team"): challenge.max_appeals,
    }


def takes_appeals(challenge: Challenge) -> bool:
    return challenge.appeals_close is not None and timezone.now() <= challenge.appeals_close


def appeals_of(team: Team) -> QuerySet[Appeal]:
    return Appeal.objects.filter(response__team=team)


def appeals_left(team: Team) -> int:
    return max(team.challenge.max_appeals - appeals_of(team).count(), 0)


@transaction.atomic
def file_appeal(team: Team, item: str, text: str, by: User | None = None) -> Appeal:
    """`item` is a name from the team's latest feedback. Sending the same appeal twice files it once."""
    challenge, text = lock(team.challenge), text.strip()
    team = challenge.teams.get(pk=team.pk)
    refuse_departed(team)
    if not 0 < len(text) <= APPEAL_CHARACTERS:
        raise InputError("Say what is wrong, in at most %(limit)s characters.", limit=APPEAL_CHARACTERS)
    feedback = released_feedback(challenge, team.pk)
    if feedback is None or not takes_appeals(challenge):
        raise InputError("Appeals are not open.")
    name, response = _contested(feedback, item.strip())
    for earlier in response.appeals.all():
        if earlier.release_id == feedback.release_id and earlier.text == text:
            return earlier
        if earlier.release_id == feedback.release_id or not earlier.is_decided:
            raise InputError("Your team has contested this reply already, in appeal %(number)s.", number=earlier.number)
    if not appeals_left(team):
        raise InputError("Your team has used all of its appeals.")
    last = challenge.appeals.last()
    appeal = challenge.appeals.create(
        number=last.number + 1 if last else 1,
        release=feedback.release,
        response=response,
        item_name=name,
        text=text,
        created_by=by,
    )
    message = Message(
        "%(team)s contested %(item)s in appeal %(number)s.",
        team=team.name,
        item=name_item(response.item),
        number=appeal.number,
    )
    log_action(challenge, by, "appeal.filed", message, link=appeal.get_absolute_url())
    return appeal


def _contested(feedback: Feedback, name: str) -> tuple[str, Response]:
    """The item's first name in the feedback, and the reply that the release scored, which may since be replaced.

    A name that the team was not given is unknown, or guessing would reveal the real name behind a blind one.
    """
    row = next((each for each in feedback.items if name in [each["item"], *each.get("other_names", [])]), None)
    if row is None:
        raise InputError("Your feedback has no item named “%(name)s”.", name=name[:200])
    real = {names[0]: full for full, names in known_names(feedback.release.challenge).items()}
    language, task, key = real.get(row["item"], row["item"]).split("/", 2)
    replies = feedback.team.responses.filter(item__language=language, item__task=task, item__key=key)
    digest = feedback.release.fingerprint["teams"][feedback.team_name]["submission"]
    response = replies.filter(submissions__digest=digest).order_by("-current", "-id").first()
    if response is None:
        raise InputError("That reply is no longer on record.")
    return row["item"], response
