"""Which checks a participant of a crowd is due: a qualifying set first, and then a fixed number within their batch."""

from collections.abc import Mapping
from random import Random

from annotation.domain.prepared import Param, Prepared
from annotation.models import Assignment, Kind, Participant, Rater

# Traps lead, since a rater who always gives the lowest score passes every damaged gold clip.
CHECKS = (Kind.TRAP, Kind.GOLD)

_participant = Prepared[Participant](
    lambda: Participant.objects.filter(rater=Param("rater")).select_related("crowd__study").order_by()
)


def participant_of(rater: Rater) -> Participant:
    """For a rater of a crowd. It is read afresh, with its crowd and study."""
    [participant] = _participant(rater=rater)
    participant.rater = rater
    return participant


def qualifying_checks_due(participant: Participant, handed: Mapping[str, int]) -> list[str]:
    """The kinds to try, in order. A reported clip is replaced, until as many again have been handed out."""
    size, dealt = participant.crowd.qualifying_clips, sum(handed[kind] for kind in CHECKS)
    own = Assignment.objects.filter(rater=participant.rater_id, kind__in=CHECKS)
    reported = own.filter(state=Assignment.State.REPORTED).count() if dealt >= size else 0
    return _in_turn(dealt) if dealt < size + min(reported, size) else []


def batch_checks_due(participant: Participant, handed: Mapping[str, int], secret: str) -> list[str]:
    """The batch falls into equal stretches, and each has one check, at a place that only `secret` predicts."""
    wanted = participant.crowd.batch_checks
    dealt = sum(handed[kind] for kind in CHECKS) - participant.qualifying_clips
    if dealt >= wanted:
        return []
    place = int((dealt + Random(f"{secret}:{dealt}").random()) * participant.batch_clips / wanted)
    return _in_turn(dealt) if handed[Kind.REAL] >= place else []


def expected_clips(participant: Participant) -> int:
    crowd = participant.crowd
    return int(crowd.qualifying_clips + participant.batch_clips + crowd.batch_checks)


def _in_turn(dealt: int) -> list[str]:
    """The second kind stands in where the study has no material for the first."""
    return [CHECKS[dealt % 2], CHECKS[(dealt + 1) % 2]]
