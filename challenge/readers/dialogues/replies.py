"""A team's side of the dialogues."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from challenge.common import limits
from challenge.protocol import Fault, Protocol
from challenge.readers.audio_index import AudioIndex, base_name
from challenge.readers.content import AudioRef
from challenge.readers.dialogues.records import Record, field_of, task_options
from challenge.readers.intake import Intake, ItemData, ItemId, ResponseData
from challenge.readers.language import is_wrong_language
from challenge.readers.turns import after_template


class ReplyReader:
    def __init__(self, protocol: Protocol, intake: Intake, records: dict[ItemId, Record]) -> None:
        self.protocol, self.intake, self.report, self.records = protocol, intake, intake.report, records
        self.index = AudioIndex(intake.package, protocol.languages)

    def read(self, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        """An item may come again with a later scored turn. That response holds only the replies since the last."""
        self._report_unknown(items)
        scored = [item for item in items if not item.left_out]
        self._report_missing(scored)
        turns_read: dict[ItemId, int] = {}
        for item in self.intake.track([item for item in scored if item.id in self.records]):
            yield self._response(item, self.records[item.id], turns_read.get(item.id, 0))
            turns_read[item.id] = item.content["scored_turn"] + 1

    def _report_unknown(self, items: Sequence[ItemData]) -> None:
        known = {item.id for item in items}
        for record in self.records.values():
            if record.id not in known:
                self.report.warning(
                    "Dialogue %(id)s is not in the test set, and was ignored.", id=record.id.key, **record.place
                )

    def _report_missing(self, items: Sequence[ItemData]) -> None:
        files = {record.id[:2]: str(record.member) for record in self.records.values()}
        missing = defaultdict(list)
        for item_id in dict.fromkeys(item.id for item in items if item.id not in self.records):
            missing[item_id[:2]].append(item_id.key)
        for (language, task), keys in missing.items():
            if file := files.get((language, task)):
                for key in keys:
                    self.report.warning("Dialogue %(id)s is missing, and gets the lowest scores.", file=file, id=key)
            else:
                self.report.warning(
                    "This file is missing or empty; its %(count)s dialogues get the lowest scores.",
                    file=f"{language}/{task_options(self.protocol.task(task)).file}.jsonl",
                    count=len(keys),
                )

    def _response(self, item: ItemData, record: Record, first_turn: int) -> ResponseData:
        turn_ids = [str(turn["id"]) for turn in item.content["turns"][first_turn : item.content["scored_turn"] + 1]]
        about = {"id": item.key, "turn": turn_ids[-1], **record.place}
        if turn_ids[-1] not in record.turns:
            self.report.warning("Turn %(turn)s of %(id)s is missing, and gets the lowest scores.", **about)
            return ResponseData(item.id, faults=[Fault.MISSING])
        written = [record.turns.get(turn_id, {}).get("response_text") for turn_id in turn_ids]
        unstripped = [after_template(text) if isinstance(text, str) else "" for text in written]
        replies = [text.strip() for text in unstripped]
        response = ResponseData(item.id, {"replies": replies})
        if unstripped != replies:  # A supplied prompt may need them as they were written.
            response.content["unstripped"] = unstripped
        if max(map(len, unstripped)) > limits.REPLY_CHARACTERS:
            self.report.error(
                "A reply may have at most %(limit)s characters.", limit=limits.REPLY_CHARACTERS, **record.place
            )
        elif not replies[-1]:
            response.faults.append(Fault.NO_TEXT)
            self.report.warning(
                "Turn %(turn)s of %(id)s has no response_text, and gets the lowest scores for its text.", **about
            )
        elif is_wrong_language(replies[-1], item.language):
            response.faults.append(Fault.WRONG_LANGUAGE)
            self.report.warning(
                "Turn %(turn)s of %(id)s is not in the user's language, and gets the lowest scores.", **about
            )
        heard = item.audio.get(f"turn{item.content['scored_turn']}")
        if "audio" in self.protocol.needs_of(item.task) and not self._add_audio(response, record, turn_ids[-1], heard):
            response.faults.append(Fault.NO_AUDIO)
        return response

    def _add_audio(self, response: ResponseData, record: Record, turn_id: str, heard: AudioRef | None) -> bool:
        usual = f"{record.id.key}_{turn_id}_response.wav"
        name = field_of(record.turns[turn_id], "response_audio") or usual
        member = self.index.find(name, record.member) or self.index.find(usual, record.member)
        if member is None:
            self.report.warning(
                "The audio %(name)s is missing; this reply gets the lowest scores for its voice.",
                name=base_name(name),
                **record.place,
            )
            return False
        audio = self.intake.output(member, heard)
        if audio is None:
            return False
        response.audio["reply"] = audio.ref
        if audio.facts.silent:
            self.report.warning(
                "The audio is silent; this reply gets the lowest scores for its voice.", file=str(member)
            )
        return not audio.facts.silent
