"""Noticing a transcriber that writes the same, whatever it hears."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from challenge.common.problems import Message
from challenge.common.text import digest_of
from judging.maths.likeness import tokens_of

TRANSCRIPT_HASH = "transcript_hash"  # among a measurement's values, where the output was transcribed
FEWEST_ALIKE = 3
SAME_WORDS = Message(
    "Most outputs were transcribed as the same words, or as none. Listen to some: unless the system repeats itself, "
    "the transcriber is at fault, and so are the scores that rest on words. Choose another one, and score again."
)


def hash_transcript(texts: Iterable[str]) -> str:
    """Repeats are left out, since a recording may be heard in several pieces."""
    return digest_of(sorted(set(tokens_of(texts))))[:12]


def are_mostly_alike(hashes: Iterable[tuple[str, str]]) -> bool:
    """Whether over half of the transcripts in some language are the same. Each hash comes after its language."""
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for language, digest in hashes:
        by_language[language][digest] += 1
    return any(max(counts.values()) >= max(FEWEST_ALIKE, counts.total() // 2 + 1) for counts in by_language.values())
