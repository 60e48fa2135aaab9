"""Which of a package's files are audio. An ending only finds a file; its content decides how it is decoded."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from challenge.common.packages import Member

PLAIN_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
AUDIO_SUFFIXES = (
    *PLAIN_SUFFIXES,
    *(".m4a", ".aac", ".mp4", ".webm", ".weba", ".mka", ".oga", ".adts", ".mpga"),
    *(".wave", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au"),
)
# What people keep beside audio under the same name. A file with any other ending may be meant as the audio.
_OTHER_SUFFIXES = (
    *(".json", ".jsonl", ".txt", ".md", ".csv", ".tsv", ".xlsx", ".xml", ".yaml", ".yml", ".toml", ".html", ".log"),
    *(".lab", ".textgrid", ".ctm", ".rttm", ".srt", ".vtt", ".pdf", ".png", ".jpg", ".svg", ".py", ".sh"),
)


def has_audio_suffix(member: Member) -> bool:
    return member.path.suffix.lower() in AUDIO_SUFFIXES


def audio_stem(path: PurePosixPath) -> str:
    """The name without its ending, or without both of `reply.wav.mp3`."""
    stem = PurePosixPath(path.stem)
    return stem.stem if stem.suffix.lower() in AUDIO_SUFFIXES else path.stem


def _rank(member: Member) -> int:
    """Lower is likelier to be the file that is meant, as a WAV file is beside the M4A that it was made from."""
    return 0 if member.path.suffix.lower() in PLAIN_SUFFIXES else 1 if has_audio_suffix(member) else 2


def find_possible_audio(members: Iterable[Member]) -> list[Member]:
    """The files that may be audio. One with an unknown ending is included, so that it is tried and not called missing.

    Among files that share a folder and a name, only those with the likeliest ending are kept.
    """
    possible = [member for member in members if member.path.suffix.lower() not in _OTHER_SUFFIXES]
    places = [(member.path.parent, audio_stem(member.path).casefold()) for member in possible]
    best: dict[tuple[PurePosixPath, str], int] = {}
    for place, member in zip(places, possible, strict=True):
        best[place] = min(_rank(member), best.get(place, 2))
    return [member for place, member in zip(places, possible, strict=True) if _rank(member) == best[place]]
