from typing import Any

from django.dispatch import receiver

from annotation.studies import sync_studies
from challenge.models import Challenge
from challenge.signals import responses_changed


@receiver(responses_changed)
def follow_responses(challenge: Challenge, **_: Any) -> None:
    sync_studies(challenge)
