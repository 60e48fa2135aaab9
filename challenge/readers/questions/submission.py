"""Turns a submission's records into responses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from challenge.protocol import Fault, Protocol
from challenge.readers.audio_index import AudioIndex
from challenge.readers.content import AudioRef, ResponseContent
from challenge.readers.intake import Intake, ItemData, ItemId, ResponseData
from challenge.readers.questions.records import Line, Turn, find_audio, options_of, read_audio, read_lines, reply_tasks
from challenge.readers.questions.testset import reply_key
from challenge.readers.turns import without_template


class SubmissionReading:
    def __init__(self, protocol: Protocol, intake: Intake, items: Sequence[ItemData]) -> None:
        self.protocol = protocol
        self.intake = intake
        self.audio_files = AudioIndex(intake.package, protocol.languages)
        self.items = [item for item in items if not options_of(protocol, item.task).replies_of]

    def responses(self) -> Iterator[ResponseData]:
        lines = self._match_lines()
        if not lines:
            return
        scored = [item for item in self.items if not item.left_out]
        absent = Counter(f"{each.language}/{each.task}" for each in sorted({item.id for item in scored} - lines.keys()))
        for group, count in absent.items():
            self.intake.report.warning(
                "%(count)s items have no reply, and get the lowest score.", file=group, count=count
            )
        turns_read: dict[ItemId, int] = {}
        for item in self.intake.track(scored):
            form, line = options_of(self.protocol, item.task).form, lines.get(item.id)
            if form == "dialogue":
                yield from self._dialogue(item, line)
            elif line:
                first_turn, turns_read[item.id] = turns_read.get(item.id, 0), item.content["scored_turn"] + 1
                yield self._choice(item, line) if form == "choice" else self._reply(item, line, first_turn)

    def _match_lines(self) -> dict[ItemId, Line]:
        by_key: dict[str, list[ItemId]] = defaultdict(list)
        for item_id in dict.fromkeys(item.id for item in self.items):
            by_key[item_id.key].append(item_id)
        matched: dict[ItemId, Line] = {}
        for line in read_lines(self.protocol, self.intake):
            fits = by_key[line.record.id]
            if len(fits) > 1:
                fits = [fit for fit in fits if line.language in (None, fit.language) and line.task in (None, fit.task)]
            if not fits:
                line.warning("The test set has no item %(id)s, so it is ignored.", id=line.record.id)
            elif len(fits) > 1:
                line.error("Several items have the id %(id)s. Give the language and the task too.", id=line.record.id)
            elif matched.setdefault(fits[0], line) is not line:
                line.error("The id %(id)s appears twice.", id=line.record.id)
        return matched

    def _choice(self, item: ItemData, line: Line) -> ResponseData:
        reply = _text(line.record.turns[-1]) if line.record.turns else ""
        if not reply:
            line.warning("There is no response_text for %(id)s, so it gets the lowest score.", id=item.key)
            return ResponseData(item.id, faults=[Fault.NO_TEXT])
        return ResponseData(item.id, {"replies": [*[""] * item.content["scored_turn"], reply]})

    def _reply(self, item: ItemData, line: Line, first_turn: int) -> ResponseData:
        """An item may come again with a later scored turn. That response holds only the replies since the last."""
        scored = item.content["scored_turn"]
        if len(line.record.turns) <= scored:
            turn = scored + 1
            line.warning("Turn %(turn)s of %(id)s is missing, and gets the lowest scores.", turn=turn, id=item.key)
            return ResponseData(item.id, faults=[Fault.MISSING])
        turns = line.record.turns[first_turn : scored + 1]
        response = ResponseData(item.id, {"replies": [_text(turn) for turn in turns]})
        self._add_last_reply(response, line, turns[-1], item.audio.get(f"turn{scored}"))
        return response

    def _dialogue(self, item: ItemData, line: Line | None) -> Iterator[ResponseData]:
        most = options_of(self.protocol, item.task).most_turns
        turns = line.record.turns if line else []
        if line and len(turns) > most:
            line.error("A dialogue may have at most %(limit)s turns.", limit=most)
        if line and not any(map(_text, turns)):
            line.warning("There is no response_text for %(id)s, so it gets the lowest score.", id=item.key)
        if line:
            yield ResponseData(item.id, _recorded(turns), faults=[] if any(map(_text, turns)) else [Fault.NO_TEXT])
        for task in reply_tasks(self.protocol, item.task):
            for number in range(1, most + 1):
                item_id = ItemId(item.language, task, reply_key(item.key, number))
                if line and number <= len(turns):
                    yield self._recorded_reply(item_id, line, turns[:number])
                elif number > 1:  # A missing dialogue costs one reply, not ten.
                    yield ResponseData(item_id, {"ended": True})

    def _recorded_reply(self, item_id: ItemId, line: Line, turns: list[Turn]) -> ResponseData:
        response = ResponseData(item_id, _recorded(turns))
        self._add_last_reply(response, line, turns[-1], None)
        if turns[-1].audio and (audio := read_audio(self.audio_files, line, turns[-1].audio)):
            response.audio[f"turn{len(turns) - 1}"] = audio.ref
        return response

    def _add_last_reply(self, response: ResponseData, line: Line, turn: Turn, heard: AudioRef | None) -> None:
        if not _text(turn):
            line.warning("There is no response_text for %(id)s, so it gets the lowest score.", id=response.item.key)
            response.faults.append(Fault.NO_TEXT)
        member = find_audio(self.audio_files, line, turn.response_audio) if turn.response_audio else None
        audio = self.intake.output(member, heard) if member else None
        if audio and not audio.facts.silent:
            response.audio["reply"] = audio.ref
        else:
            line.warning("The reply %(id)s cannot be heard, so its voice gets the lowest score.", id=response.item.key)
            response.faults.append(Fault.NO_AUDIO)


def _text(turn: Turn) -> str:
    return without_template(turn.response_text)


def _recorded(turns: list[Turn]) -> ResponseContent:
    """The user's side is part of the response here, since it follows from what the system said."""
    return {
        "turns": [{"id": number, "text": turn.text, "emotion": turn.emotion} for number, turn in enumerate(turns, 1)],
        "replies": [_text(turn) for turn in turns],
        "scored_turn": max(0, len(turns) - 1),
    }
