"""Adding, changing and removing the judges that have an address. Only a site administrator may."""

import json
from typing import Any

from django.db import transaction

from challenge.common.encrypted_keys import keep_key
from challenge.common.problems import InputError, Message
from challenge.common.storable import is_short_object
from challenge.domain.changes import Label, describe_changes
from challenge.models import User
from challenge.services.http import Misconfigured
from judging.domain.judges import log_new_settings
from judging.domain.trials import outdate_first_trials
from judging.llm.client import chat_url, check_key
from judging.models import Judge, Verdict

RANGES = {
    "temperature": (0, 2),
    "max_tokens": (16, 200_000),
    "concurrency": (1, 512),
    "timeout": (1, 3600),
    "tries": (1, 20),
}
OUR_PARAMETERS = ("model", "messages", "stream", "response_format", "temperature", "max_tokens")
MOST_PARAMETER_CHARACTERS = 2000


def save_judge(judge: Judge, by: User | None = None) -> None:
    """Checks a new or changed judge, and stores it. Raises InputError."""
    for field, (least, most) in RANGES.items():
        if not least <= getattr(judge, field) <= most:
            raise InputError("%(field)s must be from %(least)s to %(most)s.", field=field, least=least, most=most)
    _check_parameters(judge.parameters)
    if not judge.from_environment:
        chat_url(judge.url)
        check_key(judge.key)
    if not judge.name.strip() or not judge.model.strip():
        raise InputError("A judge needs a name and a model.")
    if Judge.objects.filter(name=judge.name).exclude(pk=judge.pk).exists():
        raise InputError("There is already a judge named “%(name)s”.", name=judge.name)
    before = Judge.objects.filter(pk=judge.pk).first()
    if before and before.model != judge.model and before.verdicts.filter(status=Verdict.Status.SCORED).exists():
        raise InputError("This judge has given verdicts, so its model cannot change. Add another judge.")
    with transaction.atomic():
        judge.save()
        if before is None:
            return
        if any(getattr(before, field) != getattr(judge, field) for field in ("key", "takes_audio", "timeout")):
            outdate_first_trials(before)
        if changes := describe_changes(_shaping_verdicts(before), _shaping_verdicts(judge)):
            log_new_settings(judge, by, changes)


def key_after_change(judge: Judge, url: str, typed_key: str) -> str:
    if typed_key or not judge.key:
        return typed_key
    try:
        same_host = chat_url(url).host == chat_url(judge.url).host
    except Misconfigured:
        return judge.key  # save_judge refuses the address
    return keep_key(judge.key, same_host=same_host)


def remove_judge(judge: Judge) -> None:
    with transaction.atomic():
        if judge.verdicts.exists() or judge.pair_verdicts.exists():
            raise InputError("This judge has given verdicts, which stay on record. Remove its key instead.")
        judge.appointments.all().delete()
        judge.delete()


def _shaping_verdicts(judge: Judge) -> dict[Label, object]:
    return {
        Message("It takes audio"): judge.takes_audio,
        Message("Temperature"): float(judge.temperature),
        Message("Other parameters"): json.dumps(judge.parameters, ensure_ascii=False, sort_keys=True),
    }


def _check_parameters(parameters: Any) -> None:
    if not is_short_object(parameters, MOST_PARAMETER_CHARACTERS):
        raise InputError('Other parameters must be a short JSON object, such as {"top_p": 0.95}.')
    for name in parameters:
        if name in OUR_PARAMETERS:
            raise InputError("“%(name)s” cannot be set among the other parameters.", name=name)
