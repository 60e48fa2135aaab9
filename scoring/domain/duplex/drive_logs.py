"""The events that a drive recorded, as a timeline shows them."""

from django.utils.translation import gettext as _

from challenge.common.problems import Message
from challenge.domain.imports.drives import take_of
from challenge.models import Response
from challenge.readers.drive_summary import ORIGINS
from challenge.ui.tags.text import say
from scoring.domain.duplex.timeline_parts import DriveEvent, DriveLog, Mark

EVENT_TITLES = {
    "onset": Message("Playback began"),
    "stop": Message("Stop signal"),
    "cut_off": Message("Cut off"),
    "words": Message("Its words"),
    "user_heard": Message("It heard the user begin"),
    "user_done": Message("It heard the user end"),
    "reply_done": Message("Its reply was complete"),
    "error": Message("It reported an error"),
}


def drive_log(response: Response, role: str, seconds: float) -> DriveLog | None:
    """None unless a drive played this recording. An event of an unknown kind goes by the server's name for it."""
    take = take_of(response, role)
    if take is None:
        return None
    events = [
        DriveEvent(Mark(each["at"], each["at"], seconds, kind, say(EVENT_TITLES.get(kind, kind))), each["text"])
        for each in take.events
        for kind in [each["kind"]]
    ]
    remarks = [say(ORIGINS[take.submission.drive["origin"]])]
    if take.worst_lateness is not None:
        remarks.append(_("The driver sent audio at most %(ms)s ms late.") % {"ms": f"{1000 * take.worst_lateness:.1f}"})
    if take.omitted:
        remarks.append(_("Later events that are only in the package: %(count)s.") % {"count": take.omitted})
    return DriveLog(events, remarks)
