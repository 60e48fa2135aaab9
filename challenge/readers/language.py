"""Languages: in the names of folders, and in the text of replies."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

LANGUAGE_NAMES = {"cn": "zh", "zhcn": "zh", "chinese": "zh", "中文": "zh", "english": "en", "英文": "en"}
_LATIN_WORD = re.compile(r"[A-Za-z][A-Za-z'’]*")


def language_in(name: str, languages: Collection[str]) -> str | None:
    """The last language that a path or an id mentions, as in `dev_zh/task1.jsonl` or `task1_3_en_0001`."""
    words = (LANGUAGE_NAMES.get(word, word) for word in reversed(re.split(r"[\W_]+", name.lower())))
    return next((word for word in words if word in languages), None)


def is_wrong_language(text: str, language: str) -> bool:
    """Goes by script, and only for Chinese and English. Names and terms from the other language do no harm.

    Doubt goes to the team, so the two tests are not each other's opposite.
    """
    text = unicodedata.normalize("NFKC", text)
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha())
    chinese, latin = scripts.pop("CJK", 0), scripts.pop("LATIN", 0)
    words, other = _LATIN_WORD.findall(text), scripts.total()
    if language == "zh":
        ordinary_words = sum(word.islower() for word in words)
        return 2 * chinese < ordinary_words + 4 * other or (chinese == 0 and latin > 0)
    if language == "en":
        return chinese + other > 2 * len(words)
    return False
