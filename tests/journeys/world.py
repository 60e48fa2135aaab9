"""Two finished challenges with one of everything, so that every route has something to show."""

from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from annotation.domain.assignment.handout import hand_out
from annotation.domain.crowds.arrivals import Newcomer, admit
from annotation.domain.crowds.terms import set_terms
from annotation.domain.exchange.jobs import queue_kit
from annotation.domain.panel.clips import add_example_clip
from annotation.domain.panel.invitations import add_rater
from annotation.domain.studies import official_study
from annotation.domain.trials.plans import Design, create_comparison
from annotation.models import Rater, Source, Study
from authoring.domain.scripts import add_scripts
from challenge.accounts.members import add_member
from challenge.domain.announcements import announce
from challenge.domain.challenges import create_challenge
from challenge.domain.events.joining import create_event
from challenge.domain.events.registrations import Application, Person, sign_up
from challenge.domain.events.settings import edit_event
from challenge.domain.imports import latest_testset_job
from challenge.domain.imports.description import keep_description
from challenge.domain.uploads import begin_upload
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Challenge, Response, User
from driving.domain.systems import reply_audio_name
from driving.interfaces.speech import Speech
from driving.models import Drive, LiveSystem
from humdial.demo.answers import simulate_answers
from humdial.demo.raters import CAREFUL_PANEL, simulate_raters
from humdial.domain.tokens import issue_token
from judging.models import Judge, Verdict
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.comparisons.tie_breaks import declare_outcome
from scoring.domain.releases.freeze import queue_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.actors import record_one_line
from tests.fixtures.assemblies import assemble_one_dialogue
from tests.fixtures.scored import score_everything
from tests.fixtures.script_samples import dialogue
from tests.journeys.routes import all_routes

DUPLEX_PAGES = ("duplex-", "transcripts", "event-join")


@dataclass
class World:
    track1: Challenge
    track2: Challenge
    other: Challenge
    people: dict  # by role; "outsider" organizes another event, and is in a team of the same name there
    arguments: dict  # by parameter, or by (the start of a route's name, parameter)

    def url(self, name, challenge=None):
        challenge = challenge or (self.track2 if name.startswith(DUPLEX_PAGES) else self.track1)
        special = {
            key[1]: value for key, value in self.arguments.items() if isinstance(key, tuple) and name.startswith(key[0])
        }
        values = {**self.arguments, **special, "slug": challenge.slug}
        return reverse(name, kwargs={parameter: values[parameter] for parameter in all_routes()[name]})


def build_world(track1, track2):
    other = create_challenge("Another", track1.protocol_source)
    team = track1.teams.get(name="Aurora")
    team.submissions.update(by_team=True, description=keep_description(b"%PDF-1.4"))
    people = {role: add_member(track1, role, role, by=None).user for role in ("organizer", "auditor", "rater")}
    people["member"] = add_member(track1, "member", "team", team, by=None).user
    people["outsider"] = add_member(other, "outsider", "organizer", by=None).user
    other.memberships.create(user=people["outsider"], role="team", team=other.teams.create(name=team.name))
    people["administrator"] = User.objects.create_superuser("administrator")
    for role in ("organizer", "auditor", "rater"):
        track2.memberships.create(user=people[role], role=role)
    track2.memberships.create(user=people["member"], role="team", team=track2.teams.first())

    score_everything(track1)
    audit = draw_audit_study(track1, ["task3_d1"], seed=1)
    simulate_raters(audit, lambda response, dimension: 1 + response.pk % 5, CAREFUL_PANEL[:3])
    Study.objects.filter(pk=audit.pk).update(state="closed")
    Study.objects.filter(pk=official_study(track1).pk).update(state="open", ratings_per_clip=None)
    study = official_study(track1)
    pair = list(track1.teams.all()[:2])
    test = create_comparison(track1, Design("preference", pair, ["overall"], items=4, ratings_per_trial=2))
    simulate_answers(test, {}, list(track1.raters.all()))
    tied = [{"id": each.pk, "name": each.name, "rank": rank} for rank, each in enumerate(pair, 1)]
    declare_outcome(track1.tie_breaks.create(number=1, study=test, teams=tied))
    rater = Rater.objects.create(challenge=track1, user=people["rater"], name="Rita", language="en")
    assignment = hand_out(study, rater, 1, source=Source.KIT)[0]
    kit = queue_kit(study, [add_rater(track1, "Contractor", "en")], clips_each=1, by=None)
    crowd = set_terms(study, by=None)
    admit(crowd, Newcomer("5f1a2b3c4d5e6f7a8b9c0d1e", "a browser's key", "en"))
    freezing, run = queue_release(track1), start_run(track1)
    start_run(track2)
    run_due_jobs()
    publish_release(track1.releases.get(), offer_archive=True)

    response = team.responses.get(item__key="task3_3_en_0001_0001")
    verdict = Verdict.objects.filter(response=response).get()
    track1.appeals.create(number=1, release=track1.releases.get(), response=response, item_name="0001", text="Too low.")
    endpoint = Judge.objects.create(name="Local", url="http://127.0.0.1:9/v1", model="local")
    system = LiveSystem.objects.create(name="Live", kind="realtime", url="ws://127.0.0.1:9", model="local")
    default_storage.save(reply_audio_name(system), ContentFile(Speech.from_pcm(bytes(3200), 16_000).wav()))
    drive = Drive.objects.create(team=team, system=system, system_name=system.name, state="paused", total=18, done=7)
    arguments = {
        "drive_id": drive.pk,
        **{(start, "pk"): system.pk for start in ("system", "api-systems", "api-live-systems")},
        ("api-drives", "pk"): drive.pk,
        "team_id": team.pk,
        "submission_id": team.submission_id,
        "item_id": response.item_id,
        "response_id": response.pk,
        "membership_id": people["member"].memberships.get(challenge=track1).pk,
        "run_id": run.pk,
        "job_id": latest_testset_job(track1).pk,
        "upload_id": begin_upload(track1, people["organizer"], "a.zip", 10).pk,
        "study_id": study.pk,
        "clip_id": assignment.clip_id,
        "rater_id": rater.pk,
        "token": assignment.token,
        "number": 1,
        "suffix": "csv",
        "role": "reply",
        "part": "reply",
        "run": "event",
        "judge": verdict.judge_id,
        "dimension": "task3_d1",
        "language": "en",
        ("item-audio", "role"): "turn0",
        ("crowd-join", "token"): crowd.token,
        ("api-crowds", "pk"): crowd.pk,
        **{(start, "study_id"): test.pk for start in ("side-by-side", "tie-break")},
        ("api-preferences", "pk"): test.pk,
        ("judge", "pk"): endpoint.pk,
        ("verdict", "pk"): verdict.pk,
        ("study-kit", "job_id"): kit.pk,
        ("api-kits", "pk"): kit.pk,
        ("api-clips", "pk"): assignment.clip_id,
        ("api-example-clips", "pk"): add_example_clip(assignment.clip, {"task3_d2": 5}, "", "practice", by=None).pk,
        ("api-appointments", "pk"): endpoint.pk,
        ("release", "job_id"): freezing.pk,
        ("duplex", "response_id"): Response.objects.filter(team__challenge=track2, item__task="ask").first().pk,
    }
    ids = {"uploads": "upload_id", "jobs": "job_id", "teams": "team_id", "members": "membership_id", "runs": "run_id"}
    ids |= {"submissions": "submission_id", "raters": "rater_id", "studies": "study_id", "responses": "response_id"}
    arguments |= {(f"api-{resource}", "pk"): arguments[parameter] for resource, parameter in ids.items()}
    issue_token(people["organizer"], "Scripts")
    arguments |= {
        ("api-judges", "pk"): endpoint.pk,
        ("api-verdicts", "pk"): verdict.pk,
        "token_id": people["organizer"].api_tokens.get().pk,
    }
    take = record_one_line(track1)
    people["actor"] = take.actor.user
    arguments |= {"actor_id": take.actor_id, "take_id": take.pk}
    arguments["assembly_id"] = assemble_one_dialogue(take.actor).pk
    arguments |= build_events(track1, other)
    erratum = response.item.errata.create(kind="withdrawal", reason="Noise", undone_at=team.created_at)
    arguments |= {"erratum_id": erratum.pk, ("api-errata", "pk"): erratum.pk}
    arguments["script_id"] = add_scripts(track1, [dialogue()])[0].pk
    return World(track1, track2, other, people, arguments)


def build_events(track1, other):
    """Track I is in an event, the other challenge in another, and Track II in none."""
    create_event("Another event", other)
    event = create_event("Spring event", track1, "Emotion")
    event = edit_event(event, description="Two tracks.", rules="Be fair.", is_public=True, registration_open=True)
    members = [Person("Li Wei", "li.wei@example.org"), Person("王芳")]
    registration = sign_up(event, Application("Dune", "A laboratory", members, ["Emotion"]))
    ids = {
        "entrant": event.entrants.first().pk,
        "registration": registration.pk,
        "announcement": announce(track1, "The test set is out", "Good luck.", whole_event=True).pk,
    }
    return {
        "event_slug": event.slug,
        **{f"{name}_id": pk for name, pk in ids.items()},
        **{(f"api-{name}s", "pk"): pk for name, pk in ids.items()},
    }
