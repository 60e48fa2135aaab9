"""What a rater may see and hear of a clip. Pages, audio and kits all take it from `present_clip` and nowhere else."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from annotation.domain import effects
from annotation.domain.blinding.name_masks import mask_names
from annotation.domain.blinding.sounds import Sound, match_sounds
from annotation.domain.prepared import Param, Prepared
from annotation.domain.questions import scale_of
from annotation.domain.sides import Answers, sides_of, to_shown
from annotation.models import Assignment, Clip, Control, Damage, Kind, Method, Study
from challenge.models import Team
from challenge.protocol import Dimension
from challenge.readers.content import has_simulated_user
from challenge.storage.renditions import Effect, Rendition

REPLY, REFERENCE = "reply", "reference"
# MUSHRA's listeners switch between clips as they play, so none need be heard to its end.
MUSHRA_HEARING_SECONDS = 2.0
# What a card needs of an assignment's clip. Other fields cost time to load with it, and a query each to load later.
CARD_FIELDS = (
    *(f"clip__{name}" for name in ("kind", "language", "dimensions", "damage", "trap_answer")),
    *(f"clip__{name}" for name in ("lead", "lineup", "place", "control")),
    *(f"clip__{owner}__{name}" for owner in ("item", "response") for name in ("content", "audio")),
)

_AUDIO_DAMAGE: dict[str, Effect] = {Damage.STUTTER: effects.Stutter(), Damage.DROPOUTS: effects.Dropouts()}
_ANCHORS: dict[str, Effect] = {Control.LOW_ANCHOR: effects.LowPass(3500), Control.MID_ANCHOR: effects.LowPass(7000)}
_teams = Prepared[tuple[str, list[str]]](
    lambda: Team.objects.filter(challenge=Param("challenge")).values_list("name", "other_names")
)


@dataclass(frozen=True)
class Turn:
    speaker: str  # "user" or "system"
    text: str
    note: str = ""
    sound: Sound | None = None


@dataclass(frozen=True)
class Reference:
    """The organizer's answers to a practice clip, shown once the rater has given their own."""

    expected: Answers
    note: str


@dataclass(frozen=True)
class Side:
    """One clip of a trial."""

    text: str
    sound: Sound | None
    hearing_seconds: float  # how much of it must be heard


@dataclass(frozen=True)
class Card:
    """What a rater is shown. It reveals neither the team nor whether the clip is a check. Hashes stay on the server."""

    dimensions: list[str]
    turns: list[Turn]
    reply_text: str  # empty when only the voice is rated
    reply_sound: Sound | None  # None when only the words are rated
    practice: Reference | None
    # A trial has these in place of a reply.
    sides: list[Side] = field(default_factory=list)
    reference: Sound | None = None  # MUSHRA's open one

    def sound_of(self, part: str) -> Sound | None:
        """`part` is REPLY, REFERENCE, a `side_part`, or the place of a turn."""
        turns = {str(place): turn.sound for place, turn in enumerate(self.turns)}
        sides = {side_part(place): side.sound for place, side in enumerate(self.sides)}
        return ({REPLY: self.reply_sound, REFERENCE: self.reference} | turns | sides).get(part)


def side_part(place: int) -> str:
    """A side is named by where it is shown."""
    return f"side-{place}"


def team_names(challenge_id: int) -> list[str]:
    return [name for own, others in _teams(challenge=challenge_id) for name in (own, *others)]


def present(assignment: Assignment, names: Collection[str] | None = None) -> Card:
    return present_clip(assignment.study, assignment.clip, names, assignment.order)


def present_clip(
    study: Study, clip: Clip, names: Collection[str] | None = None, order: Sequence[int] | None = None
) -> Card:
    """The card of a clip, or of the trial that it leads, in that `order`.

    A single clip needs no query if `names` holds the `team_names`, and its item and response were selected with it.
    """
    names = team_names(study.challenge_id) if names is None else names
    if clip.lineup:
        return _present_trial(study, clip, sides_of(clip, order), names)
    return _present_reply(study, clip, names, reply_sound(study, clip))


def _present_trial(study: Study, lead: Clip, clips: list[Clip], names: Collection[str]) -> Card:
    """Voices, and likewise words, are given for every side or for none."""
    is_mushra = study.method == Method.MUSHRA
    found = [sound for clip in clips if (sound := reply_sound(study, clip))]
    sounds = match_sounds(found, in_step=is_mushra) if len(found) == len(clips) else [None] * len(clips)
    cards = [_present_reply(study, clip, names, sound) for clip, sound in zip(clips, sounds, strict=True)]
    has_words = all(card.reply_text.strip() for card in cards)
    sides = []
    for card, sound in zip(cards, sounds, strict=True):
        seconds = sound.seconds if sound else 0
        hearing = min(seconds, MUSHRA_HEARING_SECONDS) if is_mushra else seconds
        sides.append(Side(card.reply_text.strip() if has_words else "", sound, hearing))
    practice = None
    if lead.kind == Kind.PRACTICE:
        expected = to_shown(study, clips, {clip.pk: clip.expected for clip in clips})
        practice = Reference(expected, mask_names(lead.feedback, names))
    if is_mushra:
        turns = [turn for turn in cards[0].turns if all(turn in card.turns for card in cards)]
    else:
        turns = _merge_turns(cards[0].turns, cards[1].turns)
    hidden = (sound for clip, sound in zip(clips, sounds, strict=True) if clip.control == Control.HIDDEN_REFERENCE)
    return Card(lead.dimensions, turns, "", None, practice, sides, next(hidden, None))


def _merge_turns(first: list[Turn], second: list[Turn]) -> list[Turn]:
    """What both conversations share is shown once. A turn of only one of them is marked with its side."""
    turns = []
    for change, start, end, other_start, other_end in SequenceMatcher(None, first, second, False).get_opcodes():
        if change == "equal":
            turns += first[start:end]
            continue
        for side, own in (("A", first[start:end]), ("B", second[other_start:other_end])):
            turns += [replace(turn, note=" · ".join(filter(None, [side, turn.note]))) for turn in own]
    return turns


def _present_reply(study: Study, clip: Clip, names: Collection[str], sound: Sound | None) -> Card:
    dimensions = [scale_of(study, key) for key in clip.dimensions]
    text = ""
    if sound is None or any("text" in dimension.needs or not dimension.needs for dimension in dimensions):
        text = _altered_text(clip, mask_names(_reply_text(clip), names), is_heard=sound is not None)
    turns = [
        Turn(turn.speaker, mask_names(turn.text, names), mask_names(turn.note, names), turn.sound)
        for turn in _conversation(study, clip, dimensions)
    ]
    practice = Reference(clip.expected, mask_names(clip.feedback, names)) if clip.kind == Kind.PRACTICE else None
    return Card(clip.dimensions, turns, text, sound, practice)


def reply_sound(study: Study, clip: Clip) -> Sound | None:
    heard, said = clip.item.audio, clip.response.audio
    needs = [scale_of(study, key).needs for key in clip.dimensions]
    if clip.control and study.reference_team_id is None:
        recordings = [heard["reference"]]
    elif "output" in said:  # full duplex: what the system did makes sense only beside what it heard
        recordings = [heard["input"], said["output"]] if "input" in heard else [said["output"]]
    elif "reply" in said and any(each != ["text"] for each in needs):
        recordings = [said["reply"]]
    else:
        return None
    effect = effects.Beeps(clip.trap_answer) if clip.trap_answer else _AUDIO_DAMAGE.get(clip.damage)
    return _sound(study, recordings, effect or _ANCHORS.get(clip.control))


def _sound(study: Study, recordings: list[dict[str, Any]], effect: Effect | None = None) -> Sound:
    sources = tuple(recording["sha256"] for recording in recordings)
    seconds = max(recording["seconds"] for recording in recordings)
    return Sound(Rendition(sources, study.level_loudness, effect), seconds)


def _reply_text(clip: Clip) -> str:
    replies = clip.response.content.get("replies")
    return str(replies[-1]) if replies else ""


def _altered_text(clip: Clip, text: str, is_heard: bool) -> str:
    if clip.damage == Damage.SCRAMBLED:
        return effects.scramble(text, clip.pk)
    if clip.trap_answer and not is_heard:
        with translation.override(interface_language(clip.language)):
            order = _("To show that you are reading, answer %(number)s to every question.")
            if clip.lineup:
                order = _("To show that you are reading, give this reply the best answer to every question.")
        middle = max(text.rfind(" ", 0, len(text) // 2), len(text) // 3)
        return f"{text[:middle].strip()} {order % {'number': clip.trap_answer}} {text[middle:].strip()}"
    return text


def interface_language(language: str) -> str:
    """The page's own words exist in two languages; a protocol's may be in any."""
    return "zh-hans" if language.split("-")[0] == "zh" else "en"


def conversation_of(study: Study, clip: Clip) -> list[Turn]:
    """All that a rater is shown of the clip's item."""
    return _conversation(study, clip, [scale_of(study, key) for key in clip.dimensions])


def _conversation(study: Study, clip: Clip, dimensions: list[Dimension]) -> list[Turn]:
    # Where the user's side follows what the system said, it comes with the response.
    content, audio = clip.item.content | clip.response.content, clip.item.audio | clip.response.audio
    if "turns" not in content:
        spans = content.get("segments", [])
        return [Turn("user", span["text"], _timing(clip, span)) for span in spans if span.get("text")]

    # An audit gives people what the judge was given, the emotion labels too.
    labelled = any(dimension.scored_by == "judge" for dimension in dimensions)
    earlier_replies = content.get("replies", [])[:-1]
    turns = []
    for index, turn in enumerate(content["turns"][: content.get("scored_turn", len(earlier_replies)) + 1]):
        recording = audio.get(f"turn{index}")
        sound = _sound(study, [recording]) if recording else None
        note = (turn.get("emotion") or "") if labelled else ""
        if has_simulated_user(clip.item.content):
            with translation.override(interface_language(clip.language)):
                note = " · ".join(filter(None, [_("Simulated"), note]))
        if turn.get("text") or sound:
            turns.append(Turn("user", turn.get("text") or "", note, sound))
        if index < len(earlier_replies) and earlier_replies[index]:
            turns.append(Turn("system", earlier_replies[index]))
    return turns


def _timing(clip: Clip, span: dict[str, Any]) -> str:
    """When a span of a full-duplex input begins, and whether it is the event that the questions are about."""
    minutes, seconds = divmod(int(span["start"]), 60)
    clock = f"{minutes}:{seconds:02}"
    event = clip.item.content.get("event")
    if not event or span["end"] <= event[0] or span["start"] >= event[1]:
        return clock
    with translation.override(interface_language(clip.language)):
        return _("%(time)s, the event") % {"time": clock}
