"""Small studies built straight in the database, with tones for speech so that listening takes no time."""

import hashlib
import io
from datetime import timedelta
from functools import cache
from itertools import count

import numpy as np
import soundfile
from django.db.models import F

from annotation.models import Assignment, Rater, Seat, Study
from annotation.rating import desk
from annotation.studies import official_study
from challenge.audio.store import keep_audio
from challenge.models import Challenge, Item, Membership, Response, Team, User
from challenge.protocol import read_protocol_source
from challenge.signals import responses_changed

TEAMS = ["Aurora", "Basalt", "Cinder", "Dolomite", "Everest", "Fjordland", "Granite", "Horizon"]
D2, D3 = "task3_d2", "task3_d3"
PLAIN = {
    **dict.fromkeys(["ask_consent", "ask_profile", "show_instructions", "check_headphones"], False),
    **dict.fromkeys(["gold_percent", "trap_percent", "repeat_percent"], 0),
    "refuse_hasty_ratings": False,
    "state": Study.State.OPEN,
}
_numbers = count(1)


@cache
def tone(seconds=0.5, hertz=300, rate=24_000, amplitude=0.3, tag=""):
    samples = amplitude * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", rate, 1, format="WAV", subtype="PCM_16") as sound:
        if tag:
            sound.artist = sound.title = sound.comment = tag
        sound.write(samples)
    return file.getvalue()


def stored(wav):
    sha256 = hashlib.sha256(wav).hexdigest()
    keep_audio(sha256, io.BytesIO(wav))
    return {"sha256": sha256, "seconds": soundfile.info(io.BytesIO(wav)).duration}


def make_challenge(protocol_source=None):
    slug = f"studio-{next(_numbers)}"
    source = protocol_source or read_protocol_source("humdial-track1")
    return Challenge.objects.create(name=slug, slug=slug, protocol_source=source)


def make_study(teams=3, items=4, languages=("en",), seconds=0.5, task="task3", **settings):
    """An open official study with nothing switched on but `settings`."""
    challenge = make_challenge()
    spoken = stored(tone(0.3, 200))
    Item.objects.bulk_create(
        Item(
            challenge=challenge,
            language=language,
            task=task,
            key=f"{language}-dialogue-{number}",
            content={
                "turns": [
                    {"id": 1, "text": f"Opening {number}.", "emotion": "sad"},
                    {"id": 2, "text": f"Trouble {number}.", "emotion": "angry"},
                    {"id": 3, "text": "Said after the scored turn.", "emotion": "neutral"},
                ],
                "scored_turn": 1,
            },
            audio={"turn0": spoken, "turn1": spoken, "turn2": spoken},
        )
        for language in languages
        for number in range(items)
    )
    for name in TEAMS[:teams]:
        add_team(challenge, name, seconds)
    return configure(official_study(challenge), **{**PLAIN, **settings})


def configure(study, **settings):
    for name, value in settings.items():
        setattr(study, name, value)
    study.save(update_fields=settings)
    return study


def add_team(challenge, name, seconds=0.5):
    team = Team.objects.create(challenge=challenge, name=name)
    content = {"replies": ["I am listening.", "That sounds like a very hard day for you and for all your family."]}
    audio = {"reply": stored(tone(seconds))}
    Response.objects.bulk_create(
        Response(team=team, item=item, content=content, audio=audio, current=True) for item in challenge.items.all()
    )
    responses_changed.send(Challenge, challenge=challenge)
    return team


def add_rater(study, language="en"):
    user = User.objects.create(username=f"listener{next(_numbers)}")
    Membership.objects.create(challenge=study.challenge, user=user, role="rater")
    return Rater.objects.create(challenge=study.challenge, user=user, name=user.username, language=language)


def rate(assignment, score=3, **details):
    """Returns the rater's desk afterwards."""
    return desk.submit_rating(assignment, desk.Submitted(dict.fromkeys(assignment.clip.dimensions, score), **details))


def work(study, rater, clips=10**6):
    """Rate as the page would, until `clips` are done or none is left. Returns those assignments."""
    done = []
    at_desk = desk.open_desk(study, rater)
    while at_desk.in_hand and len(done) < clips:
        assignment = at_desk.in_hand[0]
        assignment.study, assignment.rater = study, rater
        at_desk = rate(assignment)
        done.append(assignment)
    return done


def stay_away(**duration):
    """As if that long had passed since any rater was last here."""
    Seat.objects.update(seen_at=F("seen_at") - timedelta(**duration))
    Assignment.objects.update(handed_at=F("handed_at") - timedelta(**duration))
