"""An item is named by its file. Folders named for a language or a task say which, where the protocol has several."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, Literal

from challenge.audio.names import audio_stem, find_possible_audio, has_audio_suffix
from challenge.common import limits
from challenge.common.names import fold
from challenge.common.packages import Member
from challenge.protocol import Fault, Settings
from challenge.readers.content import ItemContent
from challenge.readers.intake import InputFile, Intake, ItemData, ItemId, PackageKind, Reader, ResponseData

Files = dict[Literal["text", "audio"], Member]


class FoldersReader(Reader):
    class Options(Settings):
        # "script": the words that a system is to speak; the test set's audio only names items, and is never played.
        # "prompt": the test set's text and audio are what a user said, and a system replies to it.
        # "reference": the test set's audio is the original, which a system codes or resynthesises.
        testset_holds: Literal["script", "prompt", "reference"] = "script"

    options: Options

    def read_testset(self, intake: Intake) -> Iterator[ItemData]:
        for item_id, files in intake.track(list(self._find_files(intake).items())):
            text = _read_text(intake, files)
            if not text and "audio" not in files:
                intake.report.warning("The file is empty.", file=str(files["text"]))
            if self.options.testset_holds == "script":
                yield ItemData(*item_id, {"turns": [], "scored_turn": 0, "script": text})
                continue
            audio = intake.audio(files["audio"]) if "audio" in files else None
            if self.options.testset_holds == "reference":
                if "audio" not in files:
                    intake.report.error("There is no reference recording beside this text.", file=str(files["text"]))
                elif audio and audio.facts.silent:
                    intake.report.error("This reference recording is silent.", file=str(files["audio"]))
                recording = {"reference": audio.ref} if audio else {}
                yield ItemData(*item_id, {"turns": [], "scored_turn": 0, "script": text}, recording)
                continue
            content: ItemContent = {"turns": [{"id": 1, "text": text, "emotion": ""}], "scored_turn": 0}
            yield ItemData(*item_id, content, {"turn0": audio.ref} if audio else {})

    def read_submission(self, intake: Intake, items: Sequence[ItemData]) -> Iterator[ResponseData]:
        found = self._find_files(intake, {item.key for item in items})
        for item_id in _match_other_spellings(found, {item.id for item in items}):
            file = str(next(iter(found[item_id].values())))
            intake.report.warning("The test set has no item %(id)s, so it is ignored.", file=file, id=item_id.key)
        for item in intake.track(items):
            if item.id in found:
                yield self._read_response(intake, item, found[item.id])
            elif self.protocol.side_by_side:
                intake.report.warning("There is no file for this item, so it is not compared.", file="/".join(item.id))
            else:
                intake.report.warning(
                    "There is no file for this item, so it gets the lowest score.", file="/".join(item.id)
                )

    def example_paths(self, kind: PackageKind) -> list[str]:
        folders = (self.protocol.languages, [task.key for task in self.protocol.tasks])
        stem = "".join(f"{names[0]}/" for names in folders if len(names) > 1) + "<id>"
        holds = self.options.testset_holds
        if holds == "prompt":
            return [f"{stem}.wav", f"{stem}.txt"]
        return [f"{stem}.txt" if holds == "script" and kind == "testset" else f"{stem}.wav"]

    def team_inputs(self, items: Sequence[ItemData]) -> Iterator[InputFile]:
        for item in items:
            name = "/".join(item.id)
            if audio := item.audio.get("turn0") or item.audio.get("reference"):
                yield InputFile(f"{name}.wav", sha256=audio["sha256"])
            else:
                text = item.content["script"] if "script" in item.content else item.content["turns"][0]["text"]
                yield InputFile(f"{name}.txt", text.encode())

    def layout(self) -> Any:
        """A reply to a prompt may be text, audio or both, so what it lacks is a fault only where that is needed."""
        tasks = self.protocol.tasks if self.options.testset_holds == "prompt" else []
        return super().layout(), {task.key: self.protocol.needs_of(task.key) for task in tasks}

    def _read_response(self, intake: Intake, item: ItemData, files: Files) -> ResponseData:
        text = item.content["script"] if "script" in item.content else _read_text(intake, files)
        response = ResponseData(item.id, {"replies": [text]})
        needs = self.protocol.needs_of(item.task)
        file = str(next(iter(files.values())))
        audio = intake.output(files["audio"], item.audio.get("turn0")) if "audio" in files else None
        if audio and not audio.facts.silent:
            response.audio["reply"] = audio.ref
        elif self.protocol.side_by_side and ("audio" in needs or not text):
            intake.report.warning("The reply %(id)s cannot be heard, so it is not compared.", file=file, id=item.key)
            response.faults.append(Fault.NO_AUDIO)
        elif "audio" in needs or not text:
            intake.report.warning(
                "The reply %(id)s cannot be heard, so its voice gets the lowest score.", file=file, id=item.key
            )
            response.faults.append(Fault.NO_AUDIO)
        if "text" in needs and not text and "script" not in item.content:
            intake.report.warning("There is no text beside this audio, so its words get the lowest score.", file=file)
            response.faults.append(Fault.NO_TEXT)
        return response

    def _find_files(self, intake: Intake, keys: Collection[str] = ()) -> dict[ItemId, Files]:
        """A file with an unknown ending is taken for audio only if it is named by one of `keys`."""
        possible = find_possible_audio(intake.package.members)
        audio = {member for member in possible if has_audio_suffix(member) or member.path.stem in keys}
        found: dict[ItemId, Files] = defaultdict(dict)
        tasks = [task.key for task in self.protocol.tasks]
        for member in intake.package.members:
            suffix = member.path.suffix.lower()
            if not (suffix == ".txt" or member in audio) or member.path.name.lower() in ("readme.txt", "license.txt"):
                continue
            language, task = _folder_among(member.path, self.protocol.languages), _folder_among(member.path, tasks)
            if language is None or task is None:
                names = ", ".join(self.protocol.languages if language is None else tasks)
                intake.report.error(
                    "Put this file below a folder named one of: %(known)s.", file=str(member), known=names
                )
                continue
            files = found[ItemId(language, task, member.path.stem)]
            first = files.setdefault("text" if suffix == ".txt" else "audio", member)
            if first is not member:
                intake.report.error("This item is also in %(other)s.", file=str(member), other=str(first))
        return dict(found)


def _match_other_spellings(found: dict[ItemId, Files], wanted: set[ItemId]) -> list[ItemId]:
    """Gives `A.wav.mp3` to the item `a`, unless that has its audio or another item could be meant. Returns the rest."""

    def plain(item: ItemId) -> ItemId:
        return item._replace(key=audio_stem(PurePosixPath(f"{fold(item.key)}.wav")))

    namesakes = defaultdict(list)
    for item in wanted:
        namesakes[plain(item)].append(item)
    unknown = []
    for stray in sorted(found.keys() - wanted):
        meant = namesakes[plain(stray)]
        if len(meant) == 1 and found[stray].keys().isdisjoint(found.get(meant[0], ())):
            found.setdefault(meant[0], {}).update(found[stray])
        else:
            unknown.append(stray)
    return unknown


def _folder_among(path: PurePosixPath, names: Sequence[str]) -> str | None:
    folders = [folder.casefold() for folder in path.parent.parts]
    return next((name for name in names if len(names) == 1 or name.casefold() in folders), None)


def _read_text(intake: Intake, files: Files) -> str:
    text = ""
    if "text" in files:
        with intake.report.catching():
            text = intake.package.read_text(files["text"]).strip("\x1a \t\n")
    if len(text) > limits.REPLY_CHARACTERS:
        intake.report.error(
            "A text may have at most %(limit)s characters.", file=str(files["text"]), limit=limits.REPLY_CHARACTERS
        )
    return text
