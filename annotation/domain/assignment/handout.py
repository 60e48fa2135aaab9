"""Handing clips to a rater: in random order, even over teams, overlapping with other raters, and within a quota."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.domain.assignment import batches, check_clips, pool
from annotation.domain.assignment.orders import order_for
from annotation.domain.prepared import Param, Prepared, PreparedInsert, PreparedUpdate
from annotation.maths import schedule
from annotation.models import Assignment, Clip, Kind, Participant, Rater, Source, Study

# The share moves when raters join or leave. It is worked out again after this many clips, and on reaching it.
SHARE_LIFETIME = 20

ClipsOfTeam = Callable[[int], list[Clip]]


def _candidates(order: str) -> QuerySet[Clip]:
    """A team's next two open clips. There are two so that one is from another dialogue than the last clip."""
    clips = pool.open_clips(Param("study"), Param("rater"), Param("language"), Param("places"))
    return clips.filter(team=Param("team")).only("team", "item").order_by(order, "position")[:2]


_handed_counts = Prepared[tuple[str, str, str, int, str, int]](
    lambda: (
        pool.handed_to(Param("study"), Param("rater"))
        .values_list("kind", "state", "source", "clip__team", "clip__state")
        .annotate(Count("pk"))
    )
)
_last_item = Prepared[tuple[int]](
    lambda: pool.handed_to(Param("study"), Param("rater")).order_by("-handed_at", "-pk").values_list("clip__item")[:1]
)
_taken_by_team = Prepared[tuple[int, int]](
    lambda: pool.real_clips(Param("study"), Param("language")).values_list("team").annotate(Sum("taken"))
)
_most_rated = Prepared[Clip](lambda: _candidates("-taken"))
_least_rated = Prepared[Clip](lambda: _candidates("taken"))
_earlier_assignment = Prepared[Assignment](
    lambda: Assignment.objects.filter(rater=Param("rater"), clip=Param("clip"), kind=Param("kind"))
)
_insert_assignments = PreparedInsert(Assignment)
_take_place = PreparedUpdate(Clip, taken=F("taken") + 1)


@transaction.atomic
def hand_out(
    study: Study, rater: Rater, count: int, source: str = Source.KIT, rng: Random | None = None
) -> list[Assignment]:
    """Up to `count` more clips for a rater who works away from the rating page, with the study's checks among them."""
    pool.lock_study(study)
    rater.refresh_from_db(fields=["state"])
    tokens = Dealer(study, rater, pool.share_of(study, rater), source, rng or Random()).deal_up_to(count)
    stored = Assignment.objects.select_related("clip").in_bulk(tokens, field_name="token")
    for assignment in stored.values():
        assignment.study, assignment.rater = study, rater
    return [stored[token] for token in tokens]


@dataclass
class History:
    """What a rater has been handed in a study, without the clips that went back to the pool."""

    by_kind: Counter[str] = field(default_factory=Counter)
    by_team: Counter[int] = field(default_factory=Counter)  # real clips that still count, so a new version catches up
    rated: int = 0  # not counting practice
    on_page: int = 0  # held by the rating page, and not yet rated
    last_item: int | None = None


def history_of(study: Study, rater: Rater) -> History:
    history = History()
    for kind, state, source, team, clip_state, count in _handed_counts(study=study, rater=rater):
        if kind != Kind.REAL or state in pool.HOLDING:
            history.by_kind[kind] += count
        if kind == Kind.REAL and state in pool.HOLDING:
            history.by_team[team] += count if clip_state == Clip.State.ACTIVE else 0
        if kind != Kind.PRACTICE and state == Assignment.State.DONE:
            history.rated += count
        if state == Assignment.State.OPEN and source == Source.PAGE:
            history.on_page += count
    (history.last_item,) = _last_item.first(study=study, rater=rater) or (None,)
    return history


class Dealer:
    """Hands clips to one rater. Use it in a transaction that holds the lock of their language or of the study."""

    def __init__(self, study: Study, rater: Rater, share: int, source: str, rng: Random) -> None:
        self.study, self.rater, self.share, self.source, self.rng = study, rater, share, source, rng
        self.history = history_of(study, rater)
        self.participant = batches.participant_of(rater) if rater.crowd_id else None

    def deal_up_to(self, count: int) -> list[str]:
        """Assigns at most `count` clips, and returns the tokens of the assignments."""
        tokens: list[str] = []
        while len(tokens) < count and (token := self._deal()):
            tokens.append(token)
        return tokens

    def _deal(self) -> str | None:
        if self.rater.state != Rater.State.ACTIVE:
            return None
        if self.participant and self.participant.stage != Participant.Stage.RATING:
            return self._deal_to_qualify(self.participant)
        real_clips = self.history.by_kind[Kind.REAL]
        if real_clips >= self.share or real_clips % SHARE_LIFETIME == SHARE_LIFETIME - 1:
            self.share = pool.share_of(self.study, self.rater)
        clip = self._choose_real(self._within_share() if real_clips < self.share else self._leftovers())
        if clip is None:
            return None
        return self._deal_practice() or self._deal_check(self._checks_due(clip)) or self._assign(clip, Kind.REAL)

    def _deal_to_qualify(self, participant: Participant) -> str | None:
        if participant.stage != Participant.Stage.QUALIFYING:
            return None
        due = batches.qualifying_checks_due(participant, self.history.by_kind)
        return self._deal_practice() or self._deal_check(due)

    def _deal_practice(self) -> str | None:
        practising = not self.history.by_kind[Kind.REAL] and self.study.offer_practice and self.source == Source.PAGE
        if practising and (practice := check_clips.next_practice_clip(self.study, self.rater)):
            return self._assign(practice, Kind.PRACTICE)
        return None

    def _deal_check(self, kinds: list[str]) -> str | None:
        for kind in kinds:
            if check := check_clips.find_check(self.study, self.rater, kind, self.history.last_item, self.rng):
                return self._assign(check, kind)
        return None

    def _open_clips(self) -> QuerySet[Clip]:
        return pool.open_clips(self.study, self.rater, self.rater.language, pool.places_of(self.study))

    def _within_share(self) -> ClipsOfTeam:
        overlap = schedule.wants_overlap(self.history.by_kind[Kind.REAL], self.share, self.rng)
        query = _most_rated if overlap else _least_rated
        language, places = self.rater.language, pool.places_of(self.study)
        return lambda team: query(study=self.study, rater=self.rater, language=language, places=places, team=team)

    def _leftovers(self) -> ClipsOfTeam:
        """The clips for a rater who has done their share: only those that the other raters could never finish."""
        if self.participant or self.study.quota is not None or self.study.ratings_per_clip is None:
            return lambda team: []
        below = [rater for rater, load in pool.workloads(self.study, self.rater).items() if load < self.share]
        theirs = Q(assignments__rater__in=below, assignments__kind=Kind.REAL, assignments__state__in=pool.HAD)
        places = self.study.ratings_per_clip + F("extra_ratings") - F("taken")
        clips = self._open_clips().alias(need=places + Count("assignments", filter=theirs))
        leftovers = list(clips.filter(need__gt=len(below)).order_by("taken", "position"))
        return lambda team: [clip for clip in leftovers if clip.team_id == team]

    def _choose_real(self, clips_of: ClipsOfTeam) -> Clip | None:
        taken = dict(_taken_by_team(study=self.study, language=self.rater.language))
        heard = self.history.by_team
        same_dialogue = None
        for team in schedule.order_teams(taken, heard, self.rng):
            # Balance over teams matters more than a change of dialogue.
            if same_dialogue and heard[team] > heard[same_dialogue.team_id]:
                break
            for clip in clips_of(team):
                if clip.item_id != self.history.last_item:
                    return clip
                same_dialogue = same_dialogue or clip
        return same_dialogue

    def _checks_due(self, clip: Clip) -> list[str]:
        study, counts = self.study, self.history.by_kind
        percents = {Kind.GOLD: study.gold_percent, Kind.TRAP: study.trap_percent, Kind.REPEAT: study.repeat_percent}
        secret = salted_hmac("annotation.checks", f"{study.pk}:{self.rater.pk}", algorithm="sha256").hexdigest()
        if self.participant:
            return batches.batch_checks_due(self.participant, counts, secret)
        due: list[str] = [
            kind
            for kind, percent in percents.items()
            if schedule.check_is_due(counts[Kind.REAL], counts[kind], percent, secret + kind)
        ]
        if self._only_late_teams_are_left(clip) and self.rng.random() < schedule.FILLER_SHARE:
            due.append(Kind.REPEAT)
        return due

    def _only_late_teams_are_left(self, clip: Clip) -> bool:
        """If so, repeats are mixed in, since a run of one team's clips would weaken the blinding."""
        heard = self.history.by_team
        if self.study.is_side_by_side or not schedule.lagging_teams([clip.team_id], heard):
            return False
        on_time = set(heard) - set(schedule.lagging_teams(heard, heard))
        return not self._open_clips().filter(team__in=on_time).exists()

    def _assign(self, clip: Clip, kind: str) -> str:
        which = {"rater": self.rater, "clip": clip, "kind": kind}
        assignment = _earlier_assignment.first(**which) or Assignment(study=self.study, **which)
        assignment.state, assignment.source, assignment.handed_at = Assignment.State.OPEN, self.source, timezone.now()
        # An order is drawn once: a page that was offline may yet answer a trial that went back to the pool.
        if self.study.is_side_by_side and assignment.order is None:
            assignment.order = order_for(self.study, self.rater, clip, kind, self.rng)
        if assignment.pk:
            assignment.save()
        else:
            _insert_assignments([assignment])
        if kind == Kind.REAL:
            _take_place(clip)
            self.history.by_team[clip.team_id] += 1
        self.history.by_kind[kind] += 1
        self.history.on_page += self.source == Source.PAGE
        self.history.last_item = clip.item_id
        return assignment.token
