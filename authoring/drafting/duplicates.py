"""Finds near-duplicates without comparing every script with every other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from math import ceil

from judging.maths.likeness import tokens_of

ALIKE = 0.5  # of the word pairs that either text has, the share that both must have
EVIDENCE = 3  # rare pairs that two texts must share before they are compared in full


def word_pairs(text: str) -> frozenset[int]:
    """Hashes of neighbouring words, or characters in Chinese. The two ends count as words, for very short texts."""
    return frozenset(map(hash, pairwise(["", *tokens_of([text]), ""])))


def find_duplicates(texts: Sequence[str]) -> dict[int, int]:
    """Maps the position of each near-duplicate to that of the first text that it resembles and that is none itself.

    Texts that are alike share half of the pairs of each, so they must share some among the rarer half. Only those are
    indexed (prefix filtering), which misses nothing and keeps common phrases from making every text a candidate.
    """
    sets = [word_pairs(text) for text in texts]
    rank = {pair: place for place, (pair, _) in enumerate(reversed(Counter(chain(*sets)).most_common()))}
    holders: dict[int, list[int]] = defaultdict(list)
    originals = {}
    for position, pairs in enumerate(sets):
        fewest_shared = ceil(ALIKE * len(pairs))
        rare = sorted(map(rank.__getitem__, pairs))[: len(pairs) - fewest_shared + EVIDENCE]
        met = Counter(chain.from_iterable(map(holders.__getitem__, rare)))
        enough = min(EVIDENCE, fewest_shared)
        for other in sorted(other for other, count in met.items() if count >= enough):
            shared = len(pairs & sets[other])
            if shared >= ALIKE * (len(pairs) + len(sets[other]) - shared):
                originals[position] = other
                break
        else:
            for each in rare:
                holders[each].append(position)
    return originals
