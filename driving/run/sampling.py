"""A seeded sample of a test set, spread over its languages and tasks."""

from collections import defaultdict
from collections.abc import Iterable

from challenge.common.text import digest_of
from challenge.readers.intake import ItemId


def in_sampling_order(ids: Iterable[ItemId], seed: int) -> list[ItemId]:
    """The first n of these are the sample of size n, so a larger sample holds each smaller one.

    Each language and task gets one item before any gets two, and from then on its share of the test set.
    """
    strata: dict[tuple[str, str], list[ItemId]] = defaultdict(list)
    lots = {item: digest_of([seed, *item]) for item in ids}
    for item in sorted(lots, key=lots.__getitem__):
        strata[item.language, item.task].append(item)
    due = {
        item: (place + 0.5) / len(stratum) if place else 0
        for stratum in strata.values()
        for place, item in enumerate(stratum)
    }
    return sorted(lots, key=lambda item: (due[item], lots[item]))
