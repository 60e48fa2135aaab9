"""Making a side-by-side test, and keeping its trials in step with the responses that count.

A trial is several clips of one item. One of them, the lead, is handed out and keeps count for the whole trial, so
assignment, checks and exclusion treat a trial as they treat a single clip.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

from django.db import transaction
from django.db.models import Q

from annotation.domain.assignment.pool import lock_study, return_to_pool
from annotation.domain.questions import comparable_dimensions, scale_of
from annotation.models import Assignment, Clip, Control, Kind, Method, Rater, Study
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Response, Team, User
from challenge.models.log import log_action
from challenge.protocol import Dimension
from challenge.storage.consistency import lock

MOST_TRIALS = 20_000
MOST_MUSHRA_CLIPS = 12
_BATCH = 400

Lineup = tuple[int, ...]  # the ids of the teams that a trial compares, in ascending order
Slot = tuple[int, Lineup]  # an item and a lineup


@dataclass(frozen=True)
class Design:
    """What a side-by-side test asks, of whom, and how often. None of it changes once the study is made."""

    method: str
    teams: Collection[Team]
    dimensions: Sequence[str]
    items: int | None = None  # for each pair, or for MUSHRA in all; None is every item that the teams have answered
    ratings_per_trial: int = 3
    languages: Collection[str] = ()  # none is all
    allow_ties: bool = True  # preference only
    with_reference: bool = False  # MUSHRA only
    reference_team: Team | None = None  # whose replies are the reference; by default it is the test set's recording


@dataclass(frozen=True)
class _Reply:
    response: int
    language: str
    dimensions: list[str]  # those of the study's that it can be compared on
    has_reference: bool  # its item has a recording to serve as one


@transaction.atomic
def create_comparison(
    challenge: Challenge, design: Design, *, name: str = "", raters: Iterable[Rater] = (), by: User | None = None
) -> Study:
    """A side-by-side test, not yet open. With no `raters`, the whole panel takes part."""
    lock(challenge)
    _check(challenge, design)
    number = challenge.studies.filter(purpose=Study.Purpose.COMPARISON).count() + 1
    name = name.strip() or f"Side-by-side test {number}"
    if challenge.studies.filter(name=name).exists():
        raise InputError("A study named “%(name)s” exists already.", name=name)
    study = Study.objects.create(challenge=challenge, name=name, purpose=Study.Purpose.COMPARISON, **_fields(design))
    study.chosen_raters.set(raters)
    replies = _replies(study)
    teams = [team.pk for team in design.teams]
    slots = []
    for lineup in _lineups(design.method, teams):
        shared = _shared_items(study, replies, lineup, design.languages)
        if len(shared) < (design.items or 1):
            raise InputError(
                "Only %(count)s items can be compared for %(teams)s, and %(wanted)s are wanted.",
                count=len(shared),
                teams=", ".join(team.name for team in design.teams if team.pk in lineup),
                wanted=design.items or 1,
            )
        slots += [(item, lineup) for item in shared[: design.items]]
    _plan(study, replies, slots)
    message = Message("Planned %(count)s trials for %(study)s.", count=len(slots), study=study.title)
    log_action(challenge, by, "study.planned", message)
    return study


def count_items(challenge: Challenge, design: Design) -> int:
    """The most that `design.items` may be: the fewest items that any of its pairs has in common."""
    _check(challenge, design)
    study = Study(challenge=challenge, **_fields(design))
    replies = _replies(study)
    lineups = _lineups(design.method, [team.pk for team in design.teams])
    return min(len(_shared_items(study, replies, lineup, design.languages)) for lineup in lineups)


def protocol_study(challenge: Challenge) -> Study | None:
    """The test that a side-by-side protocol asks for. Other protocols have none."""
    return challenge.studies.filter(from_protocol=True).first()


@transaction.atomic
def follow_protocol(challenge: Challenge) -> None:
    """Plans a side-by-side protocol's own test for all teams. Once it has been opened, its plan stays as it is."""
    design, study = _protocol_design(challenge), protocol_study(challenge)
    if study:
        lock_study(study)
        study.refresh_from_db()
    # How many raters answer each trial is the study's own setting.
    asked = {name: value for name, value in _fields(design).items() if name != "ratings_per_clip"} if design else {}
    is_changed = study is not None and (not asked or any(getattr(study, name) != asked[name] for name in asked))
    if study and (study.opened_at or study.assignments.exists()):
        if is_changed:
            raise InputError("The side-by-side test has been opened, so its method and questions cannot change.")
        return
    if study and is_changed:
        study.clips.all().delete()
    if design is None:
        return
    study, _ = Study.objects.update_or_create(
        challenge=challenge,
        from_protocol=True,
        purpose=Study.Purpose.COMPARISON,
        defaults=asked,
        create_defaults=_fields(design),
    )
    study.challenge = challenge
    replies = _replies(study)
    lineups = _lineups(design.method, [team.pk for team in design.teams]) if _fits(design) else []
    items = min(design.items or MOST_TRIALS, MOST_TRIALS // max(len(lineups), 1))
    _plan(study, replies, [(item, each) for each in lineups for item in _shared_items(study, replies, each)[:items]])


def teams_to_compare(challenge: Challenge) -> list[Team]:
    """Those that a protocol's own test would take in now."""
    return list(challenge.teams.filter(responses__current=True).exclude(status=Team.Status.ELIMINATED).distinct())


def _protocol_design(challenge: Challenge) -> Design | None:
    protocol = challenge.protocol
    if (rules := protocol.side_by_side) is None:
        return None
    return Design(
        rules.method,
        teams_to_compare(challenge),
        [dimension.key for dimension in protocol.dimensions_of(scored_by="side-by-side")],
        items=rules.items,
        ratings_per_trial=protocol.ratings_per_clip,
        allow_ties=rules.allow_ties,
        with_reference=rules.reference,
    )


@transaction.atomic
def sync_trials(study: Study) -> list[Clip]:
    """Retires the trials of replies that were replaced or penalised, and returns those that take their place.

    The plan stays: a new trial has the item and the teams of the one that it replaces.
    """
    lock_study(study)
    replies = _replies(study)
    rows = study.clips.filter(lead__kind=Kind.REAL).values_list("lead", "response")
    others = defaultdict(set)
    for lead_id, response in rows:
        others[lead_id].add(response)
    filled: set[Slot] = set()
    unfilled: set[Slot] = set()
    changed = defaultdict(list)
    for lead in study.clips.filter(kind=Kind.REAL).only("study", "item", "response", "lineup", "state"):
        slot = lead.item_id, lead.team_ids
        current = {each.response for each in _replies_in(study, replies, slot)}
        is_current = current == {lead.response_id, *others[lead.pk]}
        (filled if is_current else unfilled).add(slot)
        state = Clip.State.ACTIVE if is_current else Clip.State.RETIRED
        if lead.state not in (state, Clip.State.EXCLUDED):
            changed[state].append(lead.pk)
    for state, leads in changed.items():
        for start in range(0, len(leads), _BATCH):
            batch = leads[start : start + _BATCH]
            study.clips.filter(Q(pk__in=batch) | Q(lead__in=batch)).update(state=state)
    return_to_pool(Assignment.objects.filter(study=study, clip__state=Clip.State.RETIRED))
    return _add_trials(
        study, replies, [slot for slot in sorted(unfilled - filled) if _replies_in(study, replies, slot)]
    )


def compared_teams(study: Study) -> list[Team]:
    lineups = study.clips.filter(kind=Kind.REAL).values_list("lineup", flat=True).distinct()
    ids = {team for lineup in lineups for team in Clip(lineup=lineup).team_ids}
    return list(study.challenge.teams.filter(pk__in=ids))


def needed_teams(study: Study) -> list[Team]:
    """Those without whose replies trials are retired. A protocol's own test is planned anew until it is opened."""
    if study.from_protocol and not study.opened_at:
        return []
    return [*compared_teams(study), *filter(None, [study.reference_team])]


def count_missing_replies(study: Study) -> dict[Team, int]:
    """For each team that has any, the items that its rivals can be compared on and it cannot. They cost it nothing."""
    replies, teams = _replies(study), [team for team in compared_teams(study) if not team.is_out]
    items = {item for team in teams for item in replies[team.pk]}
    return {team: missing for team in teams if (missing := len(items) - len(replies[team.pk]))}


def _check(challenge: Challenge, design: Design) -> None:
    if design.method not in (Method.PREFERENCE, Method.CMOS, Method.MUSHRA):
        raise InputError("A side-by-side test is one of: preference, cmos, mushra.")
    teams = [*design.teams, *filter(None, [design.reference_team])]
    if len(set(teams)) < len(teams) or any(team.challenge_id != challenge.pk for team in teams):
        raise InputError("Name each team once, the reference too, and only teams of this challenge.")
    if design.method != Method.MUSHRA and (design.with_reference or design.reference_team):
        raise InputError("Only MUSHRA has a reference.")
    if not _fits(design):
        raise InputError(
            "Choose at least two teams. MUSHRA takes up to %(limit)s clips, of which a reference and its anchors "
            "are three.",
            limit=MOST_MUSHRA_CLIPS,
        )
    known = {dimension.key: dimension for dimension in comparable_dimensions(challenge.protocol)}
    if not design.dimensions or not known.keys() >= set(design.dimensions):
        raise InputError("Choose the questions among: %(known)s.", known=", ".join(known))
    if design.method == Method.MUSHRA and len(design.dimensions) > 1:
        raise InputError("MUSHRA asks one question.")
    if not set(design.languages) <= set(challenge.protocol.languages):
        raise InputError("Choose the languages among: %(known)s.", known=", ".join(challenge.protocol.languages))
    if not 1 <= design.ratings_per_trial <= 1000 or (design.items is not None and design.items < 1):
        raise InputError("A test needs at least one item, and from 1 to 1,000 raters for each trial.")


def _fits(design: Design) -> bool:
    if design.method != Method.MUSHRA:
        return len(design.teams) >= 2
    references = len(Control) if design.with_reference or design.reference_team else 0
    return bool(design.teams) and 2 <= len(design.teams) + references <= MOST_MUSHRA_CLIPS


def _fields(design: Design) -> dict[str, object]:
    return {
        "method": design.method,
        "dimensions": list(dict.fromkeys(design.dimensions)),
        "ratings_per_clip": design.ratings_per_trial,
        "allow_ties": design.allow_ties or design.method != Method.PREFERENCE,
        "has_reference": design.with_reference or design.reference_team is not None,
        "reference_team": design.reference_team,
    }


def _lineups(method: str, teams: Collection[int]) -> list[Lineup]:
    return [tuple(sorted(teams))] if method == Method.MUSHRA else list(combinations(sorted(teams), 2))


def _replies(study: Study) -> dict[int, dict[int, _Reply]]:
    """By team and item, the replies that can be compared. One that the official study excluded is not among them."""
    dimensions = [scale_of(study, key) for key in study.dimensions]
    excluded = Clip.objects.filter(study__challenge=study.challenge, study__purpose=Study.Purpose.OFFICIAL)
    excluded = excluded.filter(kind=Kind.REAL, state=Clip.State.EXCLUDED)
    responses = Response.objects.filter(
        team__challenge=study.challenge,
        current=True,
    )
    responses = responses.exclude(content__has_key="ended").exclude(pk__in=excluded.values("response"))
    if study.method == Method.MUSHRA:
        responses = responses.filter(audio__has_any_keys=["reply", "output"])
    recorded = set(study.challenge.items.filter(audio__has_key="reference").values_list("pk", flat=True))
    replies: dict[int, dict[int, _Reply]] = defaultdict(dict)
    for response, team, item, language, task, faults in responses.values_list(
        "id", "team", "item", "item__language", "item__task", "faults"
    ):
        if asked := [each.key for each in dimensions if task in each.tasks and _can_be_compared(each, faults)]:
            replies[team][item] = _Reply(response, language, asked, item in recorded)
    return replies


def _can_be_compared(dimension: Dimension, faults: list[str]) -> bool:
    """A question about the whole reply needs all of it, as a side that lacks its voice or its words would stand out."""
    return not (dimension.is_penalised(faults) if dimension.needs else faults)


def _replies_in(study: Study, replies: dict[int, dict[int, _Reply]], slot: Slot) -> list[_Reply]:
    """The replies of a trial, with the reference team's last. There are none if the trial cannot be made."""
    item, lineup = slot
    teams = [*lineup, *filter(None, [study.reference_team_id])]
    found = [replies[team][item] for team in teams if item in replies[team]]
    if len(found) < len(teams) or not _common_dimensions(found):
        return []
    lacks_reference = study.has_reference and not (study.reference_team_id or found[0].has_reference)
    return [] if lacks_reference else found


def _common_dimensions(replies: list[_Reply]) -> list[str]:
    return [key for key in replies[0].dimensions if all(key in reply.dimensions for reply in replies)]


def _shared_items(
    study: Study, replies: dict[int, dict[int, _Reply]], lineup: Lineup, languages: Collection[str] = ()
) -> list[int]:
    """In a random order of this lineup's own, in which the languages take turns."""
    by_language = defaultdict(list)
    for item, reply in sorted(replies[lineup[0]].items()):
        if (not languages or reply.language in languages) and _replies_in(study, replies, (item, lineup)):
            by_language[reply.language].append(item)
    rng = Random(f"{study.pk}:{lineup}")
    turns = [each for items in by_language.values() for each in enumerate(rng.sample(items, len(items)))]
    return [item for _, item in sorted(turns, key=lambda each: each[0])]


def _plan(study: Study, replies: dict[int, dict[int, _Reply]], slots: list[Slot]) -> None:
    if len(slots) > MOST_TRIALS:
        raise InputError(
            "That makes %(count)s trials, and a study may have %(limit)s. Choose fewer teams or items.",
            count=len(slots),
            limit=MOST_TRIALS,
        )
    # Trials that are still wanted stay, and with them what an organizer has excluded or made an example of.
    leads = {
        lead.pk: (lead.item_id, lead.team_ids) for lead in study.clips.filter(lead=None).only("study", "item", "lineup")
    }
    wanted = set(slots)
    unwanted = [key for key, slot in leads.items() if slot not in wanted]
    for start in range(0, len(unwanted), _BATCH):
        study.clips.filter(pk__in=unwanted[start : start + _BATCH]).delete()
    held = set(leads.values())
    _add_trials(study, replies, [slot for slot in slots if slot not in held])
    study.planned_trials = len(slots)
    study.save(update_fields=["planned_trials"])


def _add_trials(study: Study, replies: dict[int, dict[int, _Reply]], slots: list[Slot]) -> list[Clip]:
    """Teams take turns to lead, because the clips that a rater gets are balanced over the teams that lead them."""
    rng = Random()
    led: dict[Lineup, int] = defaultdict(lambda: rng.randrange(MOST_MUSHRA_CLIPS))
    leads, others = [], []
    for item, lineup in slots:
        found = _replies_in(study, replies, (item, lineup))
        shared = {"study": study, "item_id": item, "language": found[0].language}
        clips = [
            Clip(**shared, team_id=team, response_id=reply.response) for team, reply in zip(lineup, found, strict=False)
        ]
        led[lineup] += 1
        lead = clips[led[lineup] % len(lineup)]
        if study.has_reference:
            source = (study.reference_team_id, found[-1].response)
            team, response = source if study.reference_team_id else (lead.team_id, lead.response_id)
            clips += [Clip(**shared, team_id=team, response_id=response, control=each) for each in Control]
        for place, clip in enumerate(clips):
            clip.place, clip.dimensions = place, _common_dimensions(found)
            if clip is not lead:
                clip.kind, clip.lead = Kind.BESIDE, lead
                others.append(clip)
        lead.lineup, lead.position = " ".join(map(str, lineup)), rng.random()
        leads.append(lead)
    Clip.objects.bulk_create(leads, batch_size=500)
    Clip.objects.bulk_create(others, batch_size=500)
    return leads
