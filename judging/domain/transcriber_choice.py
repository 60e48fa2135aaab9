"""Which transcriber a site uses, and when transcripts are worth making."""

from contextlib import suppress

from challenge.common.problems import InputError
from challenge.models import Challenge
from challenge.storage.encryption import UnreadableSecret, decrypt
from judging.domain.judges import can_be_asked, default_judge, uses_judge
from judging.models import Appointment, TranscriberChoice
from judging.speech.transcribers import Transcriber


def chosen_transcriber() -> Transcriber | None:
    """An administrator's choice, else the environment's. None leaves it to the default."""
    choice = TranscriberChoice.objects.first()
    if choice is None:
        return Transcriber.from_environment()
    with suppress(UnreadableSecret):  # pages must still open; a request with that key says what is wrong
        choice.key = decrypt(choice.key)
    return Transcriber(choice.model, choice.url, choice.key)


def choose_transcriber(model: str, url: str = "", key: str | None = None) -> None:
    """For site administrators only. With `key=None` the stored key stays, as long as the address does."""
    model, url = model.strip(), url.strip()
    if not model:
        raise InputError("Name the model that is to transcribe.")
    if url and not url.startswith(("http://", "https://")):
        raise InputError("The transcription server's address must begin with http:// or https://.")
    if key is None:
        key = TranscriberChoice.objects.filter(url=url).values_list("key", flat=True).first() or ""
    TranscriberChoice.objects.update_or_create(defaults={"model": model, "url": url, "key": key.strip() if url else ""})


def forget_transcriber() -> None:
    TranscriberChoice.objects.all().delete()


def wants_transcripts(challenge: Challenge) -> bool:
    """Transcribing takes far longer than timing, so it waits until it is asked for or a judge will read it."""
    if chosen_transcriber():
        return True
    appointments = Appointment.objects.filter(challenge=challenge).select_related("judge")
    has_judge = default_judge() is not None or any(can_be_asked(appointment.judge) for appointment in appointments)
    return has_judge and uses_judge(challenge)
