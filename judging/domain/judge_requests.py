"""A judge's endpoint, and the requests that are made outside a run."""

from contextlib import suppress
from typing import Any

from django.conf import settings

from challenge.common.problems import InputError
from challenge.services.loose_json import last_object
from challenge.storage.encryption import decrypt
from judging.domain.retries import retry_now
from judging.llm.client import Endpoint, NeedsAudio, connect
from judging.llm.dialect import Question
from judging.llm.parsing import without_thinking
from judging.llm.prompts import delimit, object_schema
from judging.models import Judge


def address_of(judge: Judge) -> str:
    return str(settings.HUMDIAL_JUDGE_URL) if judge.from_environment else judge.url


def endpoint_of(judge: Judge) -> Endpoint:
    """Raises UnreadableSecret if another installation stored the key."""
    key = settings.HUMDIAL_JUDGE_KEY if judge.from_environment else decrypt(judge.key)
    return Endpoint(address_of(judge), judge.model, key, judge.timeout)


def check_endpoint(endpoint: Endpoint) -> None:
    """Makes one tiny request. Raises InputError if the address, the key or the model is wrong."""
    with suppress(NeedsAudio):  # Only a server that knows the key and the model answers so.
        connect(endpoint).complete(Question("Answer in JSON.", ("Write {}.",), object_schema(), {"max_tokens": 16}))


def ask_json(instructions: str, text: str, schema: dict[str, Any], temperature: float = 0) -> dict[str, Any]:
    """Puts untrusted `text` to the environment's judge, uncached and with no database. Raises InputError.

    The instructions should show the reply's shape, as some servers take no schema.
    """
    if not (settings.HUMDIAL_JUDGE_URL and settings.HUMDIAL_JUDGE_MODEL):
        raise InputError("This needs a judge. Set HUMDIAL_JUDGE_URL, HUMDIAL_JUDGE_MODEL and HUMDIAL_JUDGE_KEY.")
    judge = Judge(from_environment=True, model=settings.HUMDIAL_JUDGE_MODEL, temperature=temperature)
    question = Question(f"{instructions}\n\nAnswer in JSON.", (delimit("", text),), schema, judge.request_parameters)

    def request() -> dict[str, Any]:
        completion = connect(endpoint_of(judge)).complete(question)
        found = last_object(without_thinking(completion.text), set(schema.get("required", ())).issubset)
        if found is None:
            raise InputError("The judge's reply holds no verdict.")
        return found

    return retry_now(request)
