"""Asking a judge outside a run, where there is no job to come back to."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings

from challenge.common.problems import InputError, Problem
from challenge.storage.encryption import decrypt
from judging.llm.client import Completion, Endpoint, JudgeError, NeedsAudio, Unavailable, connect
from judging.llm.dialect import Question
from judging.llm.loose_json import last_object
from judging.llm.parsing import without_thinking
from judging.llm.prompts import delimit, object_schema
from judging.models import Judge

Answer = TypeVar("Answer")
TRIES = 3
LONGEST_PAUSE_SECONDS = 30


def address_of(judge: Judge) -> str:
    return str(settings.HUMDIAL_JUDGE_URL) if judge.from_environment else judge.url


def endpoint_of(judge: Judge) -> Endpoint:
    """Raises UnreadableSecret if another installation stored the key."""
    key = settings.HUMDIAL_JUDGE_KEY if judge.from_environment else decrypt(judge.key)
    return Endpoint(address_of(judge), judge.model, key, judge.timeout)


def ask(
    endpoint: Endpoint,
    question: Question,
    read: Callable[[Completion], Answer],
    longest_pause: float = LONGEST_PAUSE_SECONDS,
) -> Answer:
    """Asks again when the server is busy or `read` raises InputError. The last failure is raised."""
    for attempt in range(TRIES - 1):
        try:
            return read(connect(endpoint).complete(question))
        except Unavailable as error:
            pause = 2**attempt if error.retry_after is None else error.retry_after
            if pause > longest_pause:
                raise
            time.sleep(pause)
        except InputError:
            continue
    return read(connect(endpoint).complete(question))


def check_endpoint(endpoint: Endpoint) -> None:
    """Makes one tiny request. Raises InputError if the address, the key or the model is wrong."""
    try:
        connect(endpoint).complete(Question("Answer in JSON.", ("Write {}.",), object_schema(), {"max_tokens": 16}))
    except NeedsAudio:
        return  # Only a server that knows the key and the model says so.
    except JudgeError as error:
        raise InputError.of([Problem("error", error.message)]) from None


def ask_json(instructions: str, text: str, schema: dict[str, Any], temperature: float = 0) -> dict[str, Any]:
    """Puts untrusted `text` to the environment's judge, uncached and with no database. Raises InputError.

    The instructions should show the reply's shape, as some servers take no schema.
    """
    if not (settings.HUMDIAL_JUDGE_URL and settings.HUMDIAL_JUDGE_MODEL):
        raise InputError("This needs a judge. Set HUMDIAL_JUDGE_URL, HUMDIAL_JUDGE_MODEL and HUMDIAL_JUDGE_KEY.")
    judge = Judge(from_environment=True, model=settings.HUMDIAL_JUDGE_MODEL, temperature=temperature)
    question = Question(f"{instructions}\n\nAnswer in JSON.", (delimit("", text),), schema, judge.request_parameters)

    def read(completion: Completion) -> dict[str, Any]:
        found = last_object(without_thinking(completion.text), set(schema.get("required", ())).issubset)
        if found is None:
            raise InputError("The judge's reply holds no verdict.")
        return found

    try:
        return ask(endpoint_of(judge), question, read)
    except JudgeError as error:
        raise InputError.of([Problem("error", error.message)]) from None
