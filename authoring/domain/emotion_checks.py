"""Raters check that the intended emotion is heard.

A study rates responses, so the takes become those of a challenge of their own. There the panel, the blinding and the
agreement are the ordinary ones, and nothing can enter this challenge's scores.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import tomlkit
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from annotation.domain.blinding.cards import reply_sound
from annotation.domain.exchange.kits import KIT
from annotation.domain.ratings import counting_ratings
from annotation.domain.studies import official_study, sync_studies
from annotation.models import Clip, Study
from authoring.domain.casting import current_takes
from authoring.domain.takes import open_take
from authoring.drafting.wording import emotion_title, load_wording
from authoring.models import Actor, EmotionCheck, Line, Script, Take
from challenge.common.names import fold
from challenge.common.problems import InputError, Message, Report
from challenge.common.text import digest_of
from challenge.domain.challenges import create_challenge
from challenge.domain.teams import add_team
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter
from challenge.models import Challenge, Item, Job, Membership, Response, Role, User
from challenge.models.log import log_action
from challenge.protocol import Text
from challenge.readers.datasheet import SYNTHETIC, VOICE_TAG
from challenge.storage.audio import audio_name, keep_audio
from challenge.storage.consistency import lock
from challenge.storage.renditions import delete_rendition

KIND = "takes.check-emotions"
TASK, DIMENSION, OTHER = "takes", "emotion", "other"


@dataclass(frozen=True)
class Hearing:
    """What raters heard in one take."""

    take: Take
    answers: Counter[str]

    @property
    def agreeing(self) -> int:
        return self.answers[_label(self.take.emotion)]

    @property
    def raters(self) -> int:
        return self.answers.total()

    @property
    def is_heard(self) -> bool:
        return 2 * self.agreeing > self.raters

    @property
    def titled(self) -> list[tuple[Text, int]]:
        """The answers with their counts, the commonest first."""
        return [(_title(label), count) for label, count in self.answers.most_common()]


def listening_study(challenge: Challenge) -> Study | None:
    check = EmotionCheck.objects.filter(challenge=challenge).select_related("listening").first()
    return official_study(check.listening) if check else None


def emotional_takes(challenge: Challenge) -> QuerySet[Take]:
    """Those worth a rater's time: a take that is asked for again will be replaced."""
    return current_takes(challenge).exclude(emotion="").exclude(state=Take.State.AGAIN)


def unsent_takes(challenge: Challenge) -> list[Take]:
    study = listening_study(challenge)
    sent = set(study.challenge.items.values_list("key", flat=True)) if study else set()
    return [take for take in emotional_takes(challenge).select_related("actor") if str(take.pk) not in sent]


def hearings(challenge: Challenge, takes: Iterable[Take] | None = None) -> list[Hearing]:
    """Of those takes that have a rating which counts; by default, of all current ones."""
    if (study := listening_study(challenge)) is None:
        return []
    ratings = counting_ratings(study).filter(dimension=DIMENSION)
    if takes is None:
        takes = current_takes(challenge).select_related("line__script", "actor")
    else:
        ratings = ratings.filter(clip__item__key__in=[str(take.pk) for take in takes])
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for key, label in ratings.values_list("clip__item__key", "label"):
        answers[key][label] += 1
    return [Hearing(take, answers[str(take.pk)]) for take in takes if str(take.pk) in answers]


@transaction.atomic
def start_emotion_check(challenge: Challenge, *, by: User | None) -> Job:
    """Queues the takes that raters have not got yet. The job's result is {"takes", "problems"}."""
    lock(challenge)
    if not unsent_takes(challenge):
        raise InputError("There is no new take with an emotion.")
    check = EmotionCheck.objects.filter(challenge=challenge).first() or _create_check(challenge, by)
    for user in challenge.memberships.filter(role=Role.ORGANIZER).values_list("user", flat=True):
        Membership.objects.get_or_create(challenge=check.listening, user_id=user, role=Role.ORGANIZER)
    log_action(challenge, by, "takes.rated", Message("Sent takes to raters, to check their emotions."))
    return enqueue(JobSpec(KIND, str(challenge.pk)), challenge)


def send_takes(job: Job) -> dict[str, Any]:
    challenge, show = Challenge.objects.get(jobs=job), progress_reporter(job)
    listening = EmotionCheck.objects.get(challenge=challenge).listening
    offered, report = listening.protocol.dimension(DIMENSION).values, Report()
    takes = unsent_takes(challenge)
    fitting = [take for take in takes if _label(take.emotion) in offered]
    if unknown := sorted({take.emotion for take in takes} - {take.emotion for take in fitting}):
        report.warning(
            "Takes with these emotions are left out, as the raters' choices were fixed without them: %(emotions)s.",
            emotions=", ".join(unknown),
        )
    for done, take in enumerate(fitting):
        show(done, len(fitting))
        _add_response(listening, take)
    with transaction.atomic():
        keys = list(listening.items.values_list("key", flat=True))
        Challenge.objects.filter(pk=listening.pk).update(testset_digest=digest_of(keys))
        current = {str(pk) for pk in current_takes(challenge).values_list("pk", flat=True)}
        for key in set(keys) - current:  # Nobody need rate a take that has been replaced.
            Response.objects.filter(item__challenge=listening, item__key=key, current=True).update(current=False)
        sync_studies(listening)
    return {"takes": len(fitting), "problems": report.to_json()}


def forget_clips(actor: Actor) -> None:
    """Deletes the raters' copies of this actor's takes, earlier ones too. The ratings stay, and no longer count."""
    if (study := listening_study(actor.challenge)) is None:
        return
    responses = Response.objects.filter(item__challenge=study.challenge, item__secrets__actor=actor.pk)
    if responses.exists():  # A kit does not record which clips it holds.
        for kit in study.challenge.jobs.filter(kind=KIT, state=Job.State.DONE):
            default_storage.delete(kit.result["file"])
    for clip in Clip.objects.filter(response__in=responses).select_related("study", "item", "response"):
        if sound := reply_sound(clip.study, clip):
            delete_rendition(sound.rendition)
    for audio in responses.exclude(audio={}).values_list("audio", flat=True):
        default_storage.delete(audio_name(audio["reply"]["sha256"]))
    responses.update(current=False, audio={})
    sync_studies(study.challenge)


def _label(emotion: str) -> str:
    """One label for all the names of an emotion that we know."""
    known = load_wording().emotions.items()
    return next((key for key, title in known if fold(emotion) in map(fold, title.root.values())), fold(emotion))


def _title(label: str) -> Text:
    return Text({"en": "None of these", "zh": "都不是"}) if label == OTHER else emotion_title(label)


def _create_check(challenge: Challenge, by: User | None) -> EmotionCheck:
    lines = Line.objects.filter(script__challenge=challenge).exclude(script__status=Script.Status.REJECTED)
    used = map(_label, lines.exclude(emotion="").order_by("emotion").values_list("emotion", flat=True).distinct())
    levels = [
        {"value": label, "text": _title(label).root}
        for label in dict.fromkeys([*load_wording().emotions, *used, OTHER])
    ]
    protocol = tomlkit.parse(files(__package__).joinpath("emotion_check.toml").read_text(encoding="utf-8")).unwrap()
    protocol["languages"], protocol["dimensions"][0]["levels"] = challenge.protocol.languages, levels
    name = f"{challenge.name[:150]}: emotion check"
    listening = create_challenge(name, tomlkit.dumps(protocol), by, simulated=challenge.simulated)
    Challenge.objects.filter(pk=listening.pk).update(held_back=True)
    add_team(listening, "Takes", actor=by)
    return EmotionCheck.objects.create(challenge=challenge, listening=listening)


@transaction.atomic
def _add_response(listening: Challenge, take: Take) -> None:
    """Neither the line's words nor its intended emotion go with it."""
    lock(take.actor.challenge)
    if not Take.objects.filter(pk=take.pk).exists():  # Its actor has withdrawn meanwhile.
        return
    with open_take(take) as content:
        keep_audio(take.sha256, content)
    item = Item(challenge=listening, language=take.actor.language, task=TASK, key=str(take.pk))
    item.content, item.secrets = {"turns": [], "scored_turn": 0, "script": ""}, {"actor": take.actor_id}
    item.tags = {VOICE_TAG: SYNTHETIC} if take.actor.synthetic else {}
    item.digest = item.to_data().digest
    item.save()
    audio = {"reply": {"sha256": take.sha256, "seconds": round(take.seconds, 4)}}
    response = Response(team=listening.teams.earliest("pk"), item=item, content={"replies": [""]}, audio=audio)
    response.current, response.digest = True, response.to_data().digest
    response.save()
