"""Who of a crowd should be paid, and how much."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from django.db import transaction
from django.db.models import Count

from annotation.domain.crowds.stages import outcome_of
from annotation.domain.monitoring.hours import Effort, measure_effort
from annotation.models import Assignment, Crowd, Kind, Participant, Rater
from challenge.common.problems import Message
from challenge.common.tables.writer import Cell, Sheet
from challenge.models import User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

Stage = Participant.Stage
NOTHING = Decimal("0.00")


@dataclass(frozen=True)
class Payment:
    """A platform pays `reward` when the submission is approved. Any other amount has to be sent as a `bonus`."""

    participant: Participant
    outcome: str
    clips: int  # of the batch, without its checks
    seconds: float
    reward: Decimal
    bonus: Decimal

    @property
    def key(self) -> str:
        """It changes with the outcome, so that a part payment is never taken for the whole."""
        return f"{self.participant.pk}:{self.outcome}"

    @property
    def approve(self) -> bool:
        return self.outcome == Stage.COMPLETED

    @property
    def amount(self) -> Decimal:
        return self.reward + self.bonus

    @property
    def minutes(self) -> float:
        return round(self.seconds / 60, 1)

    @property
    def is_due(self) -> bool:
        return self.participant.paid is None and (self.approve or self.bonus > 0)


def list_payments(crowd: Crowd, participants: Iterable[Participant] | None = None) -> list[Payment]:
    """One for each participant, with nothing for those who are still at work or failed their checks."""
    work = Assignment.objects.filter(study=crowd.study_id, rater__crowd=crowd)
    if participants is None:
        participants = crowd.participants.select_related("rater")
    else:
        work = work.filter(rater__in=[each.rater_id for each in participants])
    efforts = measure_effort(work)
    clips = dict(work.filter(kind=Kind.REAL, state=Assignment.State.DONE).values_list("rater").annotate(Count("pk")))
    return [
        _payment(crowd, each, clips.get(each.rater_id, 0), efforts.get(each.rater_id, Effort()).seconds or 0)
        for each in participants
    ]


def _payment(crowd: Crowd, participant: Participant, clips: int, seconds: float) -> Payment:
    outcome, reward, bonus = outcome_of(participant), NOTHING, NOTHING
    if outcome == Stage.COMPLETED:
        reward, bonus = crowd.reward, crowd.bonus
    elif outcome == Stage.SCREENED_OUT:
        bonus = crowd.screened_out_reward
    elif outcome == Stage.ABANDONED:
        bonus = crowd.reward * min(clips, participant.batch_clips) / participant.batch_clips
    return Payment(participant, outcome, clips, seconds, _rounded(reward), _rounded(bonus))


def _rounded(amount: Decimal) -> Decimal:
    return amount.quantize(NOTHING, ROUND_HALF_UP)


def approval_list(payments: Iterable[Payment]) -> str:
    """For Prolific's bulk approval: one id to a line."""
    return "".join(f"{each.participant.platform_id}\n" for each in payments if each.is_due and each.approve)


def bonus_list(payments: Iterable[Payment]) -> str:
    """For Prolific's bulk bonus payment: `id,amount` to a line."""
    return "".join(f"{each.participant.platform_id},{each.bonus}\n" for each in payments if each.is_due and each.bonus)


def pay_sheet(crowd: Crowd) -> Sheet:
    rows: list[list[Cell]] = []
    for each in list_payments(crowd):
        participant, rater = each.participant, each.participant.rater
        who: list[Cell] = [participant.platform_id, participant.platform_study, participant.platform_session]
        work: list[Cell] = [each.outcome, rater.state == Rater.State.EXCLUDED, each.clips, each.minutes]
        pay: list[Cell] = [each.approve, each.reward, each.bonus, each.amount, crowd.currency, participant.paid]
        rows.append([*who, rater.name, rater.language, *work, *pay, participant.arrived_at, participant.ended_at])
    header = (
        "participant_id study_id session_id rater language outcome excluded clips minutes "
        "approve reward bonus amount currency paid arrived_at ended_at"
    )
    return Sheet("Pay", header.split(), rows)


@transaction.atomic
def mark_paid(crowd: Crowd, keys: Collection[str], *, by: User | None) -> list[Payment]:
    """Takes the payments with these keys off the lists, so that nobody is paid twice. Returns those that were due."""
    crowd, wanted = lock(crowd), set(keys)
    due = [each for each in list_payments(crowd) if each.is_due and each.key in wanted]
    for each in due:
        each.participant.paid = each.amount
    Participant.objects.bulk_update([each.participant for each in due], ["paid"], batch_size=200)
    if due:
        message = Message(
            "Marked participants as paid: %(count)s, with %(amount)s %(currency)s in all.",
            count=len(due),
            amount=str(sum(each.amount for each in due)),
            currency=crowd.currency,
        )
        log_action(crowd.study.challenge, by, "crowd.paid", message)
    return due
