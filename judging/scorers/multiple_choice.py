"""The scorer of multiple-choice tasks, whose replies are free text."""

from judging.maths.choices import extract_choice
from judging.scorers.base import Case, Scorer, Values
from judging.scorers.signals import Signals


def score_choice(case: Case, signals: Signals) -> Values:
    """A missing, unreadable or ambiguous reply is wrong. Only the last two count as unreadable."""
    replies = case.response.get("replies")
    choice = extract_choice(replies[-1], case.item["options"]) if replies else None
    letter = choice.letter if choice else None
    by_words = case.item.get("words_answer")
    in_conflict = by_words is not None and by_words != case.item["answer"]
    return {
        "choice": letter,
        "rule": choice.rule if choice else None,
        "correct": int(letter == case.item["answer"]),
        "unreadable": int(choice is not None and letter is None),
        "follows_words": int(letter == by_words) if in_conflict else None,
    }


MULTIPLE_CHOICE = Scorer(score_choice)
