"""A blinded kit is a ZIP for rating offline. It holds a sheet for each rater, and the audio under random names."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotation.domain.assignment.handout import hand_out
from annotation.domain.assignment.pool import lock_study, return_to_pool
from annotation.domain.blinding.cards import Card, Sound, interface_language, present, team_names
from annotation.domain.exchange.kit_sheets import CODE_PREFIX
from annotation.domain.rating.onboarding import has_audio
from annotation.domain.rating.texts import consent_text, instructions
from annotation.domain.studies import refuse_side_by_side, study_dimensions
from annotation.models import Assignment, Rater, Source, Study
from challenge.common.problems import InputError, Message
from challenge.common.tables.writer import Cell, Sheet, write_xlsx
from challenge.models import Job, User
from challenge.models.log import log_action
from challenge.storage.renditions import open_rendition

KIT = "make-kit"  # the kind of job
DEAL_AT_ONCE = 4  # Raters are dealt to by turns, and in short transactions, so that others can rate meanwhile.
Progress = Callable[[int, int], None]


def write_kit(
    study: Study,
    raters: Sequence[Rater],
    target: IO[bytes],
    *,
    clips_each: int | None = None,
    by: User | None = None,
    on_progress: Progress = lambda done, total: None,
) -> int:
    """Reserve clips for the raters, write the ZIP, and return how many clips are in it.

    Clips that a rater still holds from an earlier kit come again, under the same codes. With no `clips_each`,
    everyone gets their whole share.
    """
    refuse_side_by_side(study)
    if study.state == Study.State.CLOSED:
        raise InputError("Rating is closed. Reopen it before making a kit.")
    _reserve_clips(study, raters, clips_each)
    total = sum(_held(study, rater).count() for rater in raters)
    if not total:
        raise InputError("There are no clips left for these raters.")

    names, done = team_names(study.challenge_id), 0
    with zipfile.ZipFile(target, "w") as archive:
        for number, rater in enumerate(raters, start=1):
            held = _held(study, rater).select_related("clip__item", "clip__response").order_by("handed_at", "pk")
            cards = {CODE_PREFIX + assignment.token: present(assignment, names) for assignment in held}
            if not cards:
                continue
            stem = f"{number:02}-{_file_name(rater.name)}"
            _add(archive, f"{stem}/{stem}.xlsx", _workbook(study, rater, cards))
            recordings = dict(each for code, card in cards.items() for each in _recordings(code, card))
            for count, (name, sound) in enumerate(sorted(recordings.items()), start=1):
                with open_rendition(sound.rendition) as audio:
                    _add(archive, f"{stem}/{name}", audio.read())
                on_progress(done + count * len(cards) // len(recordings), total)
            done += len(cards)
    who = ", ".join(rater.name for rater in raters)
    log_action(
        study.challenge, by, "kit.made", Message("Made a kit of %(count)s clips for %(who)s.", count=total, who=who)
    )
    return total


@transaction.atomic
def withdraw_kit(study: Study, rater: Rater, *, by: User | None = None) -> None:
    """Free the clips that were reserved for a rater. Should their sheet still come back, it is accepted."""
    lock_study(study)
    held = _held(study, rater)
    if count := held.count():
        return_to_pool(held)
        message = Message("Took back %(count)s clips from the kit of %(name)s.", count=count, name=rater.name)
        log_action(study.challenge, by, "kit.withdrawn", message)
        transaction.on_commit(lambda: discard_finished_kits(study))


def discard_finished_kits(study: Study) -> None:
    """Deletes the ZIP of each kit whose raters have no sheet out any more."""
    out = set(study.assignments.filter(source=Source.KIT, state=Assignment.State.OPEN).values_list("rater", flat=True))
    for job in study.challenge.jobs.filter(kind=KIT, state=Job.State.DONE, payload__study=study.pk):
        if out.isdisjoint(job.payload["raters"]):
            default_storage.delete(job.result["file"])


def _held(study: Study, rater: Rater) -> QuerySet[Assignment]:
    return study.assignments.filter(rater=rater, source=Source.KIT, state=Assignment.State.OPEN)


def _reserve_clips(study: Study, raters: Sequence[Rater], clips_each: int | None) -> None:
    waiting = {rater: _held(study, rater).count() for rater in raters}
    while waiting:
        for rater, held in list(waiting.items()):
            wanted = DEAL_AT_ONCE if clips_each is None else min(DEAL_AT_ONCE, clips_each - held)
            if dealt := hand_out(study, rater, wanted, Source.KIT):
                waiting[rater] += len(dealt)
            else:
                del waiting[rater]


def _recordings(code: str, card: Card) -> Iterator[tuple[str, Sound]]:
    """The reply and the user's last turn. The earlier turns would treble the kit's size."""
    if card.reply_sound:
        yield _reply_file(code), card.reply_sound
    if card.turns and (sound := card.turns[-1].sound):
        yield _turn_file(sound), sound


def _reply_file(code: str) -> str:
    return f"replies/{code}.wav"


def _turn_file(sound: Sound) -> str:
    """The user's side is the same for every team, so clips may share it without telling anything."""
    digest = salted_hmac("annotation.kit", sound.rendition.storage_name, algorithm="sha256").hexdigest()
    return f"user/{digest[:12]}.wav"


def _workbook(study: Study, rater: Rater, cards: dict[str, Card]) -> bytes:
    dimensions = study_dimensions(study)
    with translation.override(interface_language(rater.language)):
        given = [_("No."), _("Clip code"), _("Conversation so far"), _("Reply")]
        header = [*given, *(each.title.pick(rater.language) for each in dimensions), _("Problem")]
        rows: list[list[Cell]] = []
        for number, (code, card) in enumerate(cards.items(), start=1):
            answers = [None if each.key in card.dimensions else "–" for each in dimensions]
            rows.append([number, code, _conversation(card), _reply(code, card), *answers])
        choices = {len(given) + index: each.values for index, each in enumerate(dimensions)}
        guide = Sheet(
            _("Read first"), [_("Topic"), _("Instructions")], list(_guide(study, rater.language)), wrapped=True
        )
        write_xlsx(data := io.BytesIO(), [guide, Sheet(_("Ratings"), header, rows, choices, wrapped=True)])
    return data.getvalue()


def _conversation(card: Card) -> str:
    speakers = {"user": _("User"), "system": _("Assistant")}
    lines = [f"{speakers[turn.speaker]}: {turn.text}" + (f" [{turn.note}]" if turn.note else "") for turn in card.turns]
    if card.turns and (sound := card.turns[-1].sound):
        lines.append(_turn_file(sound))
    return "\n".join(lines)


def _reply(code: str, card: Card) -> str:
    return f"{card.reply_text}\n{_reply_file(code) if card.reply_sound else ''}".strip()


def _guide(study: Study, language: str) -> Iterator[list[Cell]]:
    if study.challenge.simulated:
        yield [_("Simulated data."), _("This challenge is a sample: its scores say nothing about real systems.")]
    yield [
        _("How to fill this in"),
        _(
            "Work through the next sheet from the top, with headphones. Play each reply to its end, then enter "
            "your scores. If a clip cannot be rated, say why in the last column. Leave the clip codes as they are."
        ),
    ]
    if study.ask_consent:
        yield [_("Consent"), consent_text(study, language)]
    if study.show_instructions:
        yield [_("Instructions"), instructions(study, language)]
    if study.trap_percent and has_audio(study):
        yield [
            _("Attention checks"),
            _("Beeps in the reply? Count them, and answer every question with that number."),
        ]
    for dimension in study_dimensions(study):
        yield [dimension.title.pick(language), dimension.question.pick(language)]
        for level in dimension.levels:
            yield [str(level.value), f"{level.title.pick(language)} {level.text.pick(language)}".strip()]


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """Adds a file with no date, since dates would show which files were made together for one team."""
    archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)


def _file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:40]
