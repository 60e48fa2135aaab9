"""Loads what is stored about a response, and hands it to the task's judge input."""

from judging.inputs.words import words_of
from judging.llm.exhibits import build_exhibit

__all__ = ["build_exhibit", "words_of"]
