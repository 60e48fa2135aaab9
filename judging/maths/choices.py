"""Finding the option that a free-text reply chose, in English or Chinese.

Replies give a reason as well as a choice, and the reason often names other options. So the rules go from the surest
to the weakest, and the first that finds anything decides. When that rule finds two options, nothing is guessed.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Rule = Literal["statement", "leading letter", "quoted option", "ambiguous", "unreadable"]

_LETTER = r"(?<![A-Za-z])(?P<letter>[A-Za-z])(?![A-Za-z]|['’-][A-Za-z])"
_OPENING = r"""[\s:"'“‘「(\[【]*(?:(?:option|choice|选项)\s*)?[\s"'“‘「(\[【]*"""
_HEDGES = r"(?:(?:most|likely|probably|clearly|definitely|therefore|thus)\s+)*"
_STATEMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:answer|choice|option)\s*(?:(?:is|would be|should be|must be)\s*{_HEDGES}|:){_OPENING}{_LETTER}",
        rf"\b(?:choose|chose|select|pick|go with|going with|i(?:['’]d| would) say){_OPENING}{_LETTER}",
        rf"{_LETTER}[)\]]?\s+is\s+(?:the\s+)?(?:correct|right|best|answer|most (?:likely|fitting|accurate))\b",
        rf"(?:答案|选项|选择)(?:应该|应当|应|就|可能)?\s*(?:是|为|:){_OPENING}{_LETTER}",
        rf"选(?:择)?(?:了|的是)?{_OPENING}{_LETTER}",
        rf"(?:认为|觉得|应该)是{_OPENING}{_LETTER}",
        rf"{_LETTER}\s*(?:选项|项)?\s*(?:是|为)?(?:正确|对的|最(?:符合|合适|贴切|准确))",
    )
]
_LEADING = re.compile(rf"^{_OPENING}{_LETTER}", re.IGNORECASE)
_DENIAL = re.compile(
    r"(?:\b(?:not|never|wrong|incorrect|cannot|if)|n['’]t)\s+(?:\w+\s+){0,2}$"
    r"|(?:不|没|并非|错误|如果)\w{0,2}$",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r"[)\]】]?\s*(?:or|and|/|、|或者?|还是|和)\s*[(\[【]?([A-Z])(?![A-Za-z])")
_WORD_AFTER = re.compile(r"\s+(?!(?:because|since|as|is|and|or|given|which|seems|fits)\b)[A-Za-z]")
_THINKING = re.compile(r"^.*</think>", re.DOTALL)
_MARKUP = re.compile(r"[*_`#{}$]|\\boxed|\\text")


@dataclass(frozen=True)
class Choice:
    """The chosen option's letter, or None, and the rule that decided."""

    letter: str | None
    rule: Rule


def extract_choice(reply: str, options: Mapping[str, str]) -> Choice:
    """`options` maps capital letters to the options' texts."""
    text = _MARKUP.sub("", _THINKING.sub("", unicodedata.normalize("NFKC", reply)))
    text = " ".join(text.replace("\n", " ; ").split()).strip("; ")
    found: list[tuple[Rule, set[str]]] = [
        ("statement", _stated_letters(text, options)),
        ("leading letter", _leading_letters(text, options)),
        ("quoted option", _quoted_letters(text, options)),
    ]
    for rule, letters in found:
        if len(letters) == 1:
            return Choice(letters.pop(), rule)
        if letters:
            return Choice(None, "ambiguous")
    return Choice(None, "unreadable")


def _stated_letters(text: str, options: Mapping[str, str]) -> set[str]:
    letters: set[str] = set()
    for pattern in _STATEMENTS:
        for match in pattern.finditer(text):
            if not _is_denied(text, match.start()):
                letters |= _letters_at(match, options)
    return letters


def _leading_letters(text: str, options: Mapping[str, str]) -> set[str]:
    match = _LEADING.match(text)
    if match is None or re.match(r"\s*(?:is (?:not|wrong|incorrect)|isn['’]t|不|是错|错)", text[match.end() :]):
        return set()
    return _letters_at(match, options)


def _letters_at(match: re.Match[str], options: Mapping[str, str]) -> set[str]:
    """The matched letter, and the next one too in "A or B". Empty if it is the word "a" or "I"."""
    letter = match["letter"].upper()
    if letter not in options:
        return set()
    rest = match.string[match.end("letter") :]
    names_its_option = bool(_plain(options[letter])) and _plain(rest).startswith(_plain(options[letter]))
    # Inside a sentence the article is in lower case, so a capital there is a letter.
    could_be_a_word = match["letter"] in "aiI" or (
        match["letter"] == "A" and not match.string[: match.start("letter")].strip('"“ ')
    )
    if could_be_a_word and _WORD_AFTER.match(rest) and not names_its_option:
        return set()
    alternative = _ALTERNATIVE.match(rest)
    if alternative and alternative[1] in options:
        return {letter, alternative[1]}
    return {letter}


def _quoted_letters(text: str, options: Mapping[str, str]) -> set[str]:
    reply = _plain(text)
    places = [
        (letter, match.span())
        for letter, option in options.items()
        if _plain(option)
        for match in re.finditer(rf"(?<![a-z0-9]){re.escape(_plain(option))}(?![a-z0-9])", reply)
    ]
    return {
        letter
        for letter, span in places
        if not _is_denied(reply, span[0]) and not any(_lies_inside(span, other) for _, other in places)
    }


def _lies_inside(span: tuple[int, int], other: tuple[int, int]) -> bool:
    return span != other and other[0] <= span[0] and span[1] <= other[1]


def _is_denied(text: str, position: int) -> bool:
    return _DENIAL.search(text[max(0, position - 40) : position]) is not None


def _plain(text: str) -> str:
    """Lower case with each run of punctuation as one space, so "Sad → calm" matches "sad, calm"."""
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()
