"""Which response a file's verdict is about, and whether its scores fit."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from challenge.common.names import find_named, fold
from challenge.common.problems import InputError
from challenge.models import Response, Team
from challenge.protocol import Dimension
from challenge.protocol.schema import Score
from challenge.readers.language import language_in
from judging.domain.judges import judged_tasks
from judging.domain.verdict_files.formats import FileVerdict
from judging.llm.parsing import read_score


@dataclass(frozen=True)
class Candidate:
    language: str
    task: str
    key: str
    response: Response | None  # None: the item is left out for every team


class Matcher:
    def __init__(self, team: Team, language: str, responses: Iterable[Response]) -> None:
        self.protocol = team.challenge.protocol
        codes = self.protocol.languages
        self.language = language.lower() if language.lower() in codes else language_in(language, codes)
        if language and not self.language:
            raise InputError("The language must be one of: %(languages)s.", languages=", ".join(codes))
        self.tasks = set(judged_tasks(team.challenge))
        by_item = {response.item_id: response for response in responses}
        self.candidates: dict[str, list[Candidate]] = defaultdict(list)  # by the item's folded id
        for item, key, item_language, task in team.challenge.items.values_list("id", "key", "language", "task"):
            self.candidates[fold(key)].append(Candidate(item_language, task, key, by_item.get(item)))

    def match(self, verdict: FileVerdict) -> tuple[Candidate, dict[str, Score]]:
        """Raises InputError, with no place."""
        named = {name: found for name in verdict.scores if (found := self.protocol.find_dimension(name))}
        if verdict.scores and not named:
            names = ", ".join(verdict.scores)[:200]
            raise InputError("This challenge has none of these dimensions: %(names)s.", names=names)
        candidate = self._find(verdict, named.values())
        scores = {dimension.key: read_score(verdict.scores[name], dimension) for name, dimension in named.items()}
        for dimension in self.protocol.dimensions_of(candidate.task, "judge") if scores else ():
            if dimension.key not in scores:
                raise InputError("The verdict has no score for %(dimension)s.", dimension=dimension.key)
        return candidate, scores

    def _find(self, verdict: FileVerdict, dimensions: Collection[Dimension]) -> Candidate:
        tasks = self.tasks.intersection(*(dimension.tasks for dimension in dimensions))
        if verdict.task:
            tasks &= {verdict.task}
        if not tasks:
            raise InputError("These scores do not belong to one judged task.")
        told = [language_in(text, self.protocol.languages) for text in (verdict.item_key, verdict.file)]
        language = self.language or verdict.language or told[0] or told[1]
        found = [
            candidate
            for candidate in self.candidates.get(fold(verdict.item_key), [])
            if candidate.task in tasks and language in (None, candidate.language)
        ]
        key = find_named(verdict.item_key, sorted({candidate.key for candidate in found}))
        found = [candidate for candidate in found if candidate.key == key]
        if not found:
            place = ", ".join(filter(None, [language, *(tasks if len(tasks) == 1 else ())])) or "*"
            raise InputError(
                "The test set has no item “%(item)s” (%(place)s).", item=verdict.item_key[:200], place=place
            )
        if len({candidate.language for candidate in found}) > 1:
            raise InputError(
                "Item “%(item)s” exists in several languages. Name the language, or put the file in a folder named "
                "for it.",
                item=verdict.item_key,
            )
        if len(found) > 1:
            raise InputError("Item “%(item)s” exists in several tasks, and nothing tells which.", item=verdict.item_key)
        return found[0]
