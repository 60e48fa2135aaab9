"""A small simulated event with one of everything, so that each route has an object. Django must be set up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotation.domain.crowds.arrivals import Newcomer, admit
from annotation.domain.crowds.terms import set_terms
from annotation.domain.exchange.jobs import queue_kit
from annotation.domain.panel.clips import add_example_clip
from annotation.domain.panel.invitations import add_rater
from annotation.domain.studies import official_study
from annotation.domain.trials.plans import Design, create_comparison
from benchmarks.api_fuzzing.bodies import valid_bodies
from benchmarks.simulated_challenge import add_ratings, add_verdicts
from challenge.accounts.members import add_member
from challenge.domain.announcements import announce
from challenge.domain.dev_phases import set_dev_phase
from challenge.domain.events.joining import create_event
from challenge.domain.events.registrations import Application, Person, sign_up
from challenge.domain.events.settings import edit_event
from challenge.domain.imports import latest_testset_job
from challenge.domain.uploads import begin_upload
from challenge.jobs.runs import start_run
from challenge.models import Challenge, User
from challenge.models.log import name_item
from driving.domain.drives import start_drive
from driving.models import LiveSystem
from humdial.demo.answers import simulate_answers
from humdial.demo.challenges import finish_import, import_corpus
from humdial.demo.corpus import build_track1
from humdial.domain.tokens import issue_token
from judging.models import Judge, Verdict
from scoring.domain.appeals.filing import file_appeal, set_appeal_window
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release


@dataclass(frozen=True)
class FuzzedEvent:
    tokens: dict[str, str]  # by role
    paths: dict[str, dict[str, Any]]  # the parameters of the paths that match each pattern
    values: dict[str, Sequence[Any]]  # likely ones, by the place and name of a parameter
    bodies: dict[str, dict[str, Any]]


def build_event(corpus: Path, url: str) -> FuzzedEvent:
    """Its judge and live systems are at `url`."""
    build_track1(corpus)
    challenge, dev = (import_corpus(name, "humdial-track1", corpus) for name in ("Fuzzed", "Dev"))
    people = {
        "organizer": add_member(challenge, "Fuzzer", "organizer", by=None).user,
        "team": add_member(challenge, "Member", "team", challenge.teams.first(), by=None).user,
        "administrator": User.objects.create_superuser("administrator"),
    }
    dev.memberships.create(user=people["team"], role="team", team=dev.teams.first())
    dev.memberships.create(user=people["organizer"], role="organizer")
    add_verdicts(dev)
    set_dev_phase(dev, daily_uploads=3, judge_calls=100)
    ids = _add_results(challenge) | _add_rating_work(challenge) | _add_systems(challenge, url) | _add_event(challenge)
    ids["uploads"] = str(begin_upload(challenge, people["organizer"], "a.zip", 10).pk)
    paths: dict[str, dict[str, Any]] = {f"/{resource}/\\{{id": {"id": pk} for resource, pk in ids.items()}
    paths |= {
        r"/(dev-.*|live-leaderboard|event/(preview|join))/$": {"slug": dev.slug},
        r"/(releases|tie-breaks)/\{|/appeals/\{number\}/(answer/)?$": {"number": 1},
        "/appeals/.*/overrule/": {"number": 2},
        "/appeals/.*/judge/": {"number": 3},
        "/departures/": {"team_id": ids["teams"]},
        "/events/": {"event_slug": "fuzzing"},
    }
    items = [name_item(item) for item in challenge.items.all()]
    teams = list(challenge.teams.values_list("pk", flat=True))
    values: dict[str, Sequence[Any]] = {
        **dict.fromkeys(["body.team", "body.teams[*]", "query.first", "query.second"], teams),
        **dict.fromkeys(["body.item", "body.items[*]"], items),
        **dict.fromkeys(["body.language", "body.languages[*]", "query.language"], challenge.protocol.languages),
        **dict.fromkeys(["body.dimension", "body.dimensions[*]"], ("overall", "task3_d2")),
        **dict.fromkeys(["body.track", "body.tracks[*]", "body.teams[*].tracks[*]"], ("Emotion",)),
        "body.study": [ids["studies"], ids["preferences"]],
        "body.system": [ids["live-systems"]],
        "body.judge": [ids["judges"], "Local"],
        "body.ids[*]": [ids["registrations"], ids["raters"]],
        "body.event": ["fuzzing"],
        "body.kind": ["chat", "cascade", "realtime", "gemini-live"],
        "path.suffix": ["csv", "json", "xlsx"],
    }
    tokens = {role: issue_token(user, "Fuzzing") for role, user in people.items()}
    return FuzzedEvent(tokens, paths, values, valid_bodies(challenge, ids, corpus, url))


def stored_addresses() -> set[str]:
    """All that a worker would call."""
    systems = LiveSystem.objects.all()
    steps = [value for system in systems for name, value in system.options.items() if name.endswith("_url")]
    return {*Judge.objects.values_list("url", flat=True), *(system.url for system in systems), *steps} - {""}


def _add_results(challenge: Challenge) -> dict[str, Any]:
    add_verdicts(challenge)
    add_ratings(challenge, panel=3, per_clip=3)
    team, rival = challenge.teams.all()[:2]
    test = create_comparison(challenge, Design("preference", [team, rival], ["overall"], items=4))
    simulate_answers(test, {}, list(challenge.raters.all()))
    tied = [{"id": each.pk, "name": each.name, "rank": rank} for rank, each in enumerate([team, rival], 1)]
    publish_release(freeze_release(challenge), offer_archive=True)
    challenge.tie_breaks.create(number=1, study=test, teams=tied)
    set_appeal_window(challenge, timezone.now() + timedelta(days=1), most=100)
    *contested, withdrawn = challenge.items.filter(task="task1")[:4]
    appeals = [file_appeal(team, name_item(item), "Too low.") for item in contested]
    withdraw_items(challenge, [withdrawn], reason="Noise")
    return {
        "teams": rival.pk,
        "submissions": team.submission_id,
        "responses": appeals[0].response_id,
        "verdicts": Verdict.objects.filter(response__team=rival).latest("pk").pk,
        "preferences": test.pk,
        "errata": withdrawn.errata.get().pk,
        "jobs": getattr(latest_testset_job(challenge), "pk", 0),
    }


def _add_rating_work(challenge: Challenge) -> dict[str, Any]:
    study = official_study(challenge)
    study.state, study.ratings_per_clip = "open", 5
    study.save()
    clip, rater = study.clips.filter(state="active").latest("pk"), add_rater(challenge, "Contractor", "en")
    finish_import(kit := queue_kit(study, [rater], clips_each=1, by=None))
    crowd = set_terms(study, by=None)
    admit(crowd, Newcomer("5f1a2b3c4d5e6f7a8b9c0d1e", "a browser's key", "en"))
    return {
        "studies": study.pk,
        "clips": clip.pk,
        "example-clips": add_example_clip(clip, dict.fromkeys(clip.dimensions, 5), "", "practice", by=None).pk,
        "raters": rater.pk,
        "kits": kit.pk,
        "crowds": crowd.pk,
    }


def _add_systems(challenge: Challenge, url: str) -> dict[str, Any]:
    judge = Judge.objects.create(name="Local", url=url, model="local")
    driven, idle = (LiveSystem.objects.create(name=name, kind="chat", url=url, model="local") for name in "AB")
    return {
        **dict.fromkeys(["judges", "appointments"], judge.pk),
        **dict.fromkeys(["systems", "live-systems"], idle.pk),
        "drives": start_drive(driven, challenge.teams.latest("pk")).pk,
        "runs": start_run(challenge).pk,
    }


def _add_event(challenge: Challenge) -> dict[str, Any]:
    event = create_event("Fuzzing", challenge, "Emotion")
    event = edit_event(event, rules="Be fair.", is_public=True, registration_open=True)
    members = [Person("Li Wei", "li.wei@example.org")]
    return {
        "entrants": event.entrants.latest("pk").pk,
        "registrations": sign_up(event, Application("Dune", "A laboratory", members, ["Emotion"])).pk,
        "announcements": announce(challenge, "The test set is out", "Good luck.", whole_event=True).pk,
        "members": add_member(challenge, "Auditor", "auditor", by=None).pk,
    }
