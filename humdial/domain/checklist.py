"""The steps from an empty challenge to a published result. A step that the protocol has no use for is left out."""

from dataclasses import dataclass, replace

from django.db.models import Count, Exists, OuterRef, Q
from django.urls import reverse

from annotation.domain.trials.answers import Plan, plan_of
from annotation.domain.trials.plans import protocol_study
from annotation.models import Clip, Crowd, Kind, Rater, Rating, Study
from authoring.assembly.rules import can_assemble
from authoring.domain.casting import cast_lines, current_takes, uncast_parts
from authoring.models import Script, Take
from challenge.common.problems import Message
from challenge.domain.events.registrations import describe_waiting_teams
from challenge.models import Challenge, Response, Team
from humdial.domain.reach import involves_others
from judging.domain.judge_progress import judging_progress, list_judges
from judging.domain.judges import uses_judge
from judging.models import Measurement
from scoring.domain.releases.freshness import Freshness, check_freshness


@dataclass(frozen=True)
class Step:
    title: Message
    status: Message
    done: bool
    url: str
    action: Message
    progress: tuple[int, int] | None = None
    optional: bool = False
    warnings: tuple[Message, ...] = ()


def build_checklist(challenge: Challenge) -> list[Step]:
    by_machine = [_measuring(challenge)] if any(task.scorers for task in challenge.protocol.tasks) else []
    if uses_judge(challenge):
        by_machine.append(_judging(challenge))
    with_people = _steps_with_people(challenge)
    if by_machine and challenge.teams.exclude(drives=None).exists() and not involves_others(challenge):
        with_people = [replace(step, optional=True) for step in with_people]  # A researcher is trying their own model.
    return [_test_set(challenge), _submissions(challenge), *by_machine, *with_people]


def _steps_with_people(challenge: Challenge) -> list[Step]:
    if challenge.protocol.dimensions_of(scored_by="raters"):
        steps = [_panel(challenge), _rating(challenge)]
    elif challenge.protocol.side_by_side:
        steps = [_panel(challenge), _side_by_side(challenge)]
    else:
        steps = [_listening(challenge)]
    if uses_judge(challenge):
        steps.append(_audit(challenge))
    freshness = check_freshness(challenge)
    return [*steps, _release(challenge, freshness), _publication(challenge, freshness)]


def _page(name: str, challenge: Challenge) -> str:
    return reverse(name, args=[challenge.slug])


def _test_set(challenge: Challenge) -> Step:
    count = challenge.items.filter(withdrawn=False).count()
    if count:
        status = Message("Items: %(count)s.", count=count)
    elif challenge.scripts.exists():
        return _building(challenge)
    elif can_assemble(challenge.protocol):
        status = Message("Import a ZIP or a folder, or build one from scripts that actors perform.")
    elif challenge.protocol.is_listening_test:
        status = Message("A ZIP or a folder with one file for each item.")
    else:
        status = Message("A ZIP or a folder with the user's side of each item.")
    held = Message("The test set is held back: teams can neither download it nor hand anything in.")
    title, warnings = Message("Import the test set"), (held,) if challenge.held_back else ()
    return Step(title, status, bool(count), _page("testset", challenge), Message("Test set"), warnings=warnings)


def _building(challenge: Challenge) -> Step:
    """Leads to the first stage that has work left."""
    lines = cast_lines(challenge).count()
    accepted = current_takes(challenge).filter(state=Take.State.ACCEPTED).count()
    drafts = challenge.scripts.filter(status=Script.Status.DRAFT).count()
    if drafts or not lines:
        page, action = "scripts", Message("1. Scripts")
        status = Message("Scripts to review: %(count)s.", count=drafts)
    elif parts := uncast_parts(challenge):
        page, action = "actors", Message("2. Actors")
        status = Message("Parts with no actor: %(count)s.", count=len(parts))
    elif accepted < lines:
        page, action = "takes", Message("3. Takes")
        status = Message("Lines with an accepted take: %(done)s of %(total)s.", done=accepted, total=lines)
    else:
        page, action = "assemble", Message("4. Assemble")
        status = Message("Every line has an accepted take, so the test set can be assembled.")
    return Step(Message("Build a test set"), status, False, _page(page, challenge), action, (accepted, lines))


def _submissions(challenge: Challenge) -> Step:
    teams = challenge.teams.exclude(status__in=Team.OUT)
    counts = teams.aggregate(total=Count("pk"), submitted=Count("submission"))
    waiting = teams.filter(submission=None).exclude(status=Team.Status.ELIMINATED).exists()
    if counts["total"]:
        status = Message("Teams with an accepted package: %(submitted)s of %(total)s.", **counts)
    elif challenge.protocol.is_listening_test:
        status = Message("Add each system as a team, and import its folder of audio.")
    else:
        status = Message("A team is one system. Import its package, invite it to upload one, or drive a live system.")
    done = bool(counts["submitted"]) and not waiting
    title, warnings = Message("Add teams and their packages"), tuple(filter(None, [describe_waiting_teams(challenge)]))
    return Step(title, status, done, _page("teams", challenge), Message("Teams"), warnings=warnings)


def _measuring(challenge: Challenge) -> Step:
    tasks = [task.key for task in challenge.protocol.tasks if task.scorers]
    measured = Q(Exists(Measurement.objects.filter(response=OuterRef("pk"), current=True)))
    responses = Response.objects.filter(team__challenge=challenge, current=True, item__task__in=tasks)
    counts = responses.aggregate(total=Count("pk"), done=Count("pk", filter=measured))
    if counts["done"]:
        status = Message("Replies measured: %(done)s of %(total)s.", **counts)
    else:
        status = Message("Start a run. It works on this machine, and can be paused.")
    progress = counts["done"], counts["total"]
    return Step(
        Message("Measure the replies"), status, _is_full(progress), _page("runs", challenge), Message("Runs"), progress
    )


def _judging(challenge: Challenge) -> Step:
    coverage = judging_progress(challenge).overall
    judges = [] if coverage.scored else list_judges(challenge)
    if coverage.scored:
        status = Message("Replies with a verdict: %(done)s of %(total)s.", done=coverage.scored, total=coverage.total)
    elif any(standing.official_tasks for standing in judges):
        status = Message("A judge is set up. Test it, then start a run.")
    elif any(standing.askable for standing in judges):
        status = Message("No judge is official here yet. Open one and make it official, or import verdicts.")
    else:
        status = Message("No judge is set up yet. Add an OpenAI-compatible endpoint, or import verdicts.")
    progress = coverage.scored, coverage.total
    title = Message("Have the judge score the replies")
    return Step(title, status, _is_full(progress), _page("judge", challenge), Message("Judge"), progress)


def _panel(challenge: Challenge) -> Step:
    scored = Q(study__purpose=Study.Purpose.OFFICIAL) | Q(study__from_protocol=True)
    if crowd := Crowd.objects.filter(scored, study__challenge=challenge).first():
        page = reverse("study-crowd", args=[challenge.slug, crowd.study_id])
        return Step(Message("Invite raters"), Message("Shared link"), True, page, Message("Crowd"))
    raters = challenge.raters.exclude(state=Rater.State.EXCLUDED)
    languages = list(raters.values_list("language", flat=True))
    unserved = [language for language in challenge.protocol.languages if language not in languages]
    if not languages:
        status = Message("Send each rater a personal link, or recruit a crowd with one link for all.")
    elif unserved:
        status = Message(
            "Raters: %(count)s. There is none yet for: %(languages)s.",
            count=len(languages),
            languages=", ".join(unserved),
        )
    else:
        status = Message("Raters: %(count)s.", count=len(languages))
    return Step(Message("Invite raters"), status, not unserved, _page("raters", challenge), Message("Raters"))


def _rating(challenge: Challenge) -> Step:
    study = challenge.studies.filter(purpose=Study.Purpose.OFFICIAL).first()
    rated = Q(
        Exists(
            Rating.objects.filter(clip=OuterRef("pk"), kind=Kind.REAL, current=True).exclude(
                rater__state=Rater.State.EXCLUDED
            )
        )
    )
    clips = Clip.objects.filter(study=study.pk if study else 0, kind=Kind.REAL, state=Clip.State.ACTIVE)
    counts = clips.aggregate(total=Count("pk"), done=Count("pk", filter=rated))
    progress = counts["done"], counts["total"]
    is_open = study is not None and study.state == Study.State.OPEN
    if not counts["done"] and not is_open:
        status = Message("Open the study when the raters are ready, or import ratings made elsewhere.")
    elif _is_full(progress) and is_open:
        status = Message("Every clip has a rating. Watch the agreement, and close the study when there are enough.")
    else:
        status = Message("Clips with a rating: %(done)s of %(total)s.", **counts)
    done = _is_full(progress) and not is_open
    return Step(
        Message("Collect ratings"), status, done, _page("studies", challenge), Message("Human rating"), progress
    )


def _side_by_side(challenge: Challenge) -> Step:
    study = protocol_study(challenge)
    plan = plan_of(study) if study else Plan(0, 0, 0)
    status = Message("Answers: %(done)s of %(total)s.", done=plan.answered, total=plan.wanted)
    if study is None or study.opened_at is None:
        status = Message("Open the test once every team is imported. It takes no more teams after that.")
    page, progress = _page("studies", challenge), (plan.answered, plan.wanted)
    return Step(Message("Collect ratings"), status, plan.is_complete, page, Message("Human rating"), progress)


def _listening(challenge: Challenge) -> Step:
    done = Rating.objects.filter(study__challenge=challenge, study__purpose=Study.Purpose.COMPARISON).exists()
    title = Message("Compare systems by ear")
    status = Message("In a side-by-side test, people say which system they prefer. It changes no score.")
    return Step(title, status, done, _page("studies", challenge), Message("Human rating"), optional=True)


def _audit(challenge: Challenge) -> Step:
    done = Rating.objects.filter(study__challenge=challenge, study__purpose=Study.Purpose.AUDIT).exists()
    if done:
        status = Message("Raters have scored a sample. See where the judge departs from them.")
    else:
        status = Message("Have raters score a sample of what the judge scored, to learn how far to trust it.")
    return Step(
        Message("Audit the judge"), status, done, _page("audit", challenge), Message("Judge audit"), optional=True
    )


def _release(challenge: Challenge, freshness: Freshness) -> Step:
    if release := freshness.latest:
        status = Message("The latest is release %(number)s.", number=release.number)
    else:
        status = Message("Check the leaderboard, then freeze it with all its evidence in one archive.")
    done = release is not None and not freshness.latest_warning
    warnings = tuple(filter(None, [freshness.latest_warning, freshness.rating_warning, freshness.appeal_warning]))
    return Step(
        Message("Freeze a release"), status, done, _page("releases", challenge), Message("Releases"), warnings=warnings
    )


def _publication(challenge: Challenge, freshness: Freshness) -> Step:
    title = Message("Publish the leaderboard")
    if freshness.public:
        status = Message("Anyone with the address can read it.")
        if warning := freshness.public_warning:  # Publishing is optional, but a published page must be current.
            return Step(title, status, False, _page("releases", challenge), Message("Releases"), warnings=(warning,))
        return Step(
            title, status, True, _page("public-leaderboard", challenge), Message("Public leaderboard"), optional=True
        )
    status = Message("Nothing is public until you publish a release.")
    return Step(title, status, False, _page("releases", challenge), Message("Releases"), optional=True)


def _is_full(progress: tuple[int, int]) -> bool:
    return 0 < progress[0] == progress[1]
