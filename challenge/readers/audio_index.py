"""Finding the audio that a text file names. Real files point anywhere, so only the base name is trusted."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile
from pathlib import PurePosixPath

from challenge.audio.names import AUDIO_SUFFIXES, audio_stem, find_possible_audio, has_audio_suffix
from challenge.common import limits
from challenge.common.packages import Member, Package
from challenge.readers.language import language_in


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path.strip())[-1]


class AudioIndex:
    def __init__(self, package: Package, languages: Collection[str]) -> None:
        self._languages = languages
        self._by_stem: dict[str, list[Member]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], list[Member]] = defaultdict(list)  # by stem and last folders
        for member in find_possible_audio(package.members):
            stem, folders = audio_stem(member.path).casefold(), member.path.parts[:-1]
            self._by_stem[stem].append(member)
            for start in range(len(folders) if has_audio_suffix(member) else 0):
                self._by_ending[(*folders[start:], stem)].append(member)

    def find(self, path: str, named_in: Member) -> Member | None:
        """Of several with that name, the one whose folders are as written, or else the one nearest to the file that
        names it; never one of another language.
        """
        name = base_name(path).casefold()
        written_folders = re.split(r"[/\\]", path.strip())[:-1]
        home = named_in.path.with_suffix("").parts
        own_language = self._language(named_in)

        def nearness(member: Member) -> tuple[bool, int, int, bool]:
            pairs = zip(reversed(written_folders), reversed(member.path.parts[:-1]), strict=False)
            as_written = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            shared = len(set(member.path.parts) & set(home))
            return has_audio_suffix(member), as_written, shared, member.path.name.casefold() == name

        def nearest(members: list[Member]) -> Member | None:
            fitting = [each for each in members if own_language is None or self._language(each) in (own_language, None)]
            return max(fitting, key=nearness, default=None)

        stem = audio_stem(PurePosixPath(name))
        if name.endswith(AUDIO_SUFFIXES):
            # Each dialogue's folder may hold a file of this name, and those need not all be compared.
            for start in range(max(len(written_folders) - limits.PACKAGE_DEPTH, 0), len(written_folders)):
                if found := nearest(self._by_ending.get((*written_folders[start:], stem), [])):
                    return found
        # A name may be written without its ending, and a dot in it need not begin one.
        same_stem = self._by_stem.get(stem, [])
        if not name.endswith(AUDIO_SUFFIXES):
            same_stem = [member for member in same_stem if member.path.name.casefold() == name]
        return nearest(same_stem or self._by_stem.get(name, []))

    def _language(self, member: Member) -> str | None:
        return language_in(str(member.path.parent), self._languages)
