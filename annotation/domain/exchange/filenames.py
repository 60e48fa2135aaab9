"""Find a team or an item in a clip's address, such as https://example.org/Aurora/task3_en_0001.wav."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar
from urllib.parse import unquote

from challenge.common.names import fold

Named = TypeVar("Named")
MOST_WORDS = 40


def path_of(address: str) -> str:
    """The address without its server, query and file ending, none of which names a team or an item."""
    path = re.sub(r"^https?://[^/]*|^/data/upload/\d+/(?:[0-9a-f]{8}-)?", "", address)
    path = path.partition("?d=")[2] or re.split(r"[?#]", path)[0]  # Label Studio serves local files as ?d=PATH
    return re.sub(r"\.[A-Za-z]\w{1,3}$", "", unquote(path)).replace("\\", "/")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(text)))


class NameFinder(Generic[Named]):
    def __init__(self, candidates: Iterable[Named], name_of: Callable[[Named], str]) -> None:
        self.name_of = name_of
        self.by_words: dict[tuple[str, ...], list[Named]] = defaultdict(list)
        for candidate in candidates:
            self.by_words[words_of(name_of(candidate))].append(candidate)

    def find(self, path: str) -> list[Named]:
        """Everything whose name is in the path as whole words. `Aurora` does not count within `Aurora Lite`."""
        words = words_of(path)[-MOST_WORDS:]
        spans = [(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
        found = [(start, end) for start, end in spans if words[start:end] in self.by_words]
        widest = [(a, b) for a, b in found if not any(c <= a and b <= d and (a, b) != (c, d) for c, d in found)]
        named = [each for name in dict.fromkeys(words[a:b] for a, b in widest) for each in self.by_words[name]]
        # Names that differ only in case, width or punctuation are told apart by their exact spelling.
        return named if len(widest) > 1 else [each for each in named if self.name_of(each) in path] or named
