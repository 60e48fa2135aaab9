"""The warning that every equation gives when its transcripts cannot be believed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from challenge.common.problems import Message
from judging.maths.same_words import SAME_WORDS, TRANSCRIPT_HASH, are_mostly_alike
from scoring.aggregators.results import Note
from scoring.aggregators.snapshot import Snapshot


def teams_with_same_words(snapshot: Snapshot) -> set[str]:
    hashes: dict[str, dict[str, str]] = defaultdict(dict)  # by team, then by item
    for each in snapshot.measurements:
        if digest := each.values.get(TRANSCRIPT_HASH):
            hashes[each.team][each.item] = digest
    return {
        team
        for team, own in hashes.items()
        if are_mostly_alike((item.partition("/")[0], digest) for item, digest in own.items())
    }


def same_words_notes(teams: Iterable[str]) -> Iterator[Note]:
    if names := ", ".join(teams):
        yield Note(Message("%(place)s: %(problem)s", place=names, problem=SAME_WORDS), warning=True)
