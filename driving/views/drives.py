"""The page of one drive."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import Report
from challenge.jobs.workers import served_queues
from challenge.models import Challenge
from challenge.readers.drive_summary import describe_usage
from driving.domain.drives import move_drive
from driving.models import Drive


@challenge_view()
def detail(request: ChallengeRequest, challenge: Challenge, drive_id: int) -> HttpResponse:
    """A POST pauses, resumes or cancels it."""
    drives = Drive.objects.filter(team__challenge=challenge).select_related("team", "job", "submission__job")
    drive = get_object_or_404(drives, pk=drive_id)
    if request.method == "POST":
        move_drive(drive, request.POST.get("state", ""), request.user, give_up="give_up" in request.POST)
        return redirect("drive", challenge.slug, drive.pk)
    job = drive.submission.job if drive.submission else drive.job
    is_running = drive.state == Drive.State.RUNNING
    context = {
        "drive": drive,
        "job": job,
        "problems": Report.from_json(drive.problems).errors,
        "audio_left": say_duration(drive.seconds_to_send),
        "time_left": say_duration(drive.seconds_left) if is_running and drive.seconds_left is not None else None,
        "usage": describe_usage(drive.usage),
        "unserved": sorted({job.queue} - served_queues()) if job and is_running else [],
    }
    return render(request, "driving/drive.html", context)


def say_duration(seconds: float) -> str:
    if seconds >= 3600:
        return _("%(number)s h") % {"number": f"{seconds / 3600:.1f}"}
    if seconds >= 60:
        return _("%(number)s min") % {"number": f"{seconds / 60:.0f}"}
    return _("%(number)s s") % {"number": f"{seconds:.0f}"}
