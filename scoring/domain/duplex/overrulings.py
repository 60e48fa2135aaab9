"""An organizer's last word on a behaviour label."""

from challenge.common.problems import InputError
from challenge.models import Response, User
from judging.domain.verdicts import overrule
from judging.models import Verdict
from scoring.aggregators.duplex.options import label_dimension


def can_be_labelled(response: Response) -> bool:
    protocol = response.team.challenge.protocol
    labelled = label_dimension(protocol) in {dimension.key for dimension in protocol.dimensions_of(response.item.task)}
    return labelled and response.current and not response.faults


def overrule_label(response: Response, label: str, reason: str, author: User | None) -> Verdict:
    """The verdict and the estimate stay on record. Giving the same label again confirms it."""
    if not can_be_labelled(response):
        raise InputError("This output has no label to overrule: it is missing, replaced, or scored by timing alone.")
    return overrule(response, {label_dimension(response.team.challenge.protocol): label}, reason=reason, author=author)
