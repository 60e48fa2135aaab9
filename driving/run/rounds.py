"""The script of MTR-DuplexBench, whose user waits for the system's answer, or breaks into it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from challenge.audio.decoding import decode_sound
from challenge.audio.wav import write_wav
from challenge.readers.intake import ItemData
from driving.clock import Line, Recording, open_line, play
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem
from driving.run.notes import Notes
from driving.run.plan import Inputs
from driving.run.scripts import Part, Performance, Script, no_audio_error

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Manner:
    """How the user waits, in seconds. The benchmark cuts an answer of known length; a live one has none yet."""

    quiet: float = 2  # of silence that end an answer
    wait: float = 10  # for an answer to begin
    longest: float = 60  # for it to end
    interruption: float = 3  # from an answer's start to the user's breaking in
    background: float = 1  # from an answer's start to the other speaker's


MANNER = Manner()


@dataclass
class Round:
    item: ItemData
    user: Speech
    background: Speech | None
    times: dict[str, float]  # on the session's clock, under the names of rounds.json

    @property
    def interrupts(self) -> bool:
        label = self.item.content["label"]
        return "interruption" in label and "smooth" not in label


def _roles(item: ItemData) -> list[str]:
    """The renderings that a round plays: the user's, with its pause only if the round tests one, and the background."""
    label = item.content["label"]
    plain = "pause-handling" not in label and "user_without_pause" in item.audio
    roles = ["user_without_pause" if plain else "user", *(["background"] if "background" in label else [])]
    if not all(role in item.audio for role in roles):
        raise no_audio_error(item)
    return roles


def _stereo(item: ItemData, user: np.ndarray, system: np.ndarray, rate: int) -> bytes:
    length = min(len(user), len(system))
    channels = [user, system] if item.content["model_channel"] else [system, user]
    return write_wav(
        np.stack([Speech.from_pcm(Speech(each[:length], rate).pcm(), rate).samples for each in channels], 1), rate
    )


def _performance(part: Part, heard: Recording, files: dict[str, bytes], lines: dict[str, list[dict]]) -> Performance:
    take = part.take(events=heard.events, worst_lateness=heard.worst_lateness, session=heard.session, usage=heard.usage)
    return Performance(take, files, lines)


@dataclass
class ConversationPart(Part):
    """All rounds of one dialogue, in one session."""

    inputs: Inputs
    rounds: list[ItemData]

    async def perform(self, system: StreamSystem, notes: Notes) -> Performance:
        rounds = await asyncio.to_thread(lambda: [self._load(item) for item in self.rounds])
        async with open_line(system) as line:
            for this, following in zip(rounds, [*rounds[1:], None], strict=True):
                await _play_round(line, this, is_interrupted=bool(following and following.interrupts))
            heard = await line.recording()
        return await asyncio.to_thread(self._cut, rounds, heard)

    def _load(self, item: ItemData) -> Round:
        user, *others = (Speech.from_file(self.inputs.read_audio(item.audio[role]["sha256"])) for role in _roles(item))
        return Round(item, user, others[0] if others else None, {})

    def _cut(self, rounds: Sequence[Round], heard: Recording) -> Performance:
        """Each round's file runs from its user's start to the end of its answer."""
        rate, files, lines = heard.speech.rate, {}, []
        # The reader joins two folders' names into a task's, so the package's own name must not stand above "smooth".
        folder = f"rounds/{self.items[0].task}"
        for each in rounds:
            item, start = each.item, each.times["user_start"]
            system = heard.speech.samples[round(start * rate) : round(each.times["model_end"] * rate)]
            user = np.zeros_like(system)
            for speech, at in ((each.user, start), (each.background, each.times.get("background_start", 0))):
                if speech:
                    place = user[round((at - start) * rate) :]
                    samples = speech.resampled(rate).samples[: len(place)]
                    place[: len(samples)] = samples
            dialogue, number = item.tags["dialogue"], item.tags["round"]
            files[f"{folder}/dialogue_{dialogue}_round_{number}.wav"] = _stereo(item, user, system, rate)
            times = {name: round(at - start, 3) for name, at in each.times.items()}
            lines.append({"dialogue_id": dialogue, "round_num": number, "timestamp": times})
        return _performance(self, heard, files, {f"{folder}/rounds.jsonl": lines})


async def _play_round(line: Line, this: Round, *, is_interrupted: bool) -> None:
    start = await line.say(this.user)
    end = start + this.user.seconds
    this.times |= {"user_start": start, "user_end": end, "model_start": end}
    if this.interrupts:
        this.times |= {"interruption_start": start, "interruption_end": end}
    if this.background:
        await _wait_for_answer(line, end, MANNER.background)
        at = await line.say(this.background)
        this.times |= {"background_start": at, "background_end": at + this.background.seconds}
        await line.wait(MANNER.quiet / 4)  # The scorer looks a little past the other speaker's end.
    await _wait_for_answer(line, end, MANNER.interruption if is_interrupted else MANNER.longest)
    this.times["model_end"] = line.now


async def _wait_for_answer(line: Line, turn_end: float, most_seconds: float) -> None:
    """Returns when the answer has ended, has run for `most_seconds`, or has not come."""
    while True:
        audible = line.audible(turn_end)
        end = min(audible[0] + most_seconds, audible[1] + MANNER.quiet) if audible else turn_end + MANNER.wait
        if line.now >= end:
            return
        await line.wait(min(POLL_SECONDS, end - line.now))


@dataclass
class TurnPart(Part):
    """One turn of a continuous recording. The user falls silent where the next turn would begin."""

    inputs: Inputs
    item: ItemData

    async def perform(self, system: StreamSystem, notes: Notes) -> Performance:
        user = await asyncio.to_thread(self._user)
        heard = await play(system, user)
        rate, tags = heard.speech.rate, self.item.tags
        wav = await asyncio.to_thread(
            lambda: _stereo(self.item, user.resampled(rate).samples, heard.speech.samples, rate)
        )
        return _performance(self, heard, {f"turn{tags['round']}/{tags['dialogue']}.wav": wav}, {})

    def _user(self) -> Speech:
        content = self.item.content
        sound = decode_sound(self.inputs.read_audio(self.item.audio["recording"]["sha256"]))
        channel = min(1 - content["model_channel"], sound.samples.shape[1] - 1)
        samples = sound.samples[: round(self.seconds * sound.rate), channel].copy()
        for start, _ in content["turns_at"][content["turn"] + 1 :][:1]:
            samples[round(start * sound.rate) :] = 0
        return Speech(samples, sound.rate)


class RoundsScript(Script):
    duplex = True

    def parts(self, items: Sequence[ItemData]) -> Iterator[Part]:
        dialogues: dict[tuple[str, int], list[ItemData]] = defaultdict(list)
        for item in items:
            if "turn" in item.content:
                yield TurnPart([item.id], "recording", _window_end(item), self.inputs, item)
            else:
                dialogues[item.task, item.tags["dialogue"]].append(item)
        for rounds in dialogues.values():
            rounds.sort(key=lambda item: item.tags["round"])
            seconds = sum(item.audio[role]["seconds"] for item in rounds for role in _roles(item))
            yield ConversationPart([item.id for item in rounds], "user", seconds, self.inputs, rounds)


def _window_end(item: ItemData) -> float:
    """The end of the next turn. The last two turns run to the end, as the released scorer reads them so far."""
    later = item.content["turns_at"][item.content["turn"] + 1 :]
    return later[0][1] if len(later) > 1 else item.content["seconds"]
