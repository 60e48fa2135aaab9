from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from challenge import registry
from challenge.models import Challenge
from challenge.problems import Message
from judging.measuring.stages import can_use_words
from judging.measuring.stored import retire_outdated

registry.stages.add("measure", "judging.measuring.stages.MEASURE")
registry.stages.add("transcribe", "judging.measuring.stages.TRANSCRIBE")
registry.job_handlers.add("speech.measure", "judging.measuring.stages.measure_items")
registry.job_handlers.add("speech.transcribe", "judging.measuring.stages.measure_items")
registry.tabs.append(
    registry.Tab(Message("Transcripts"), "transcripts", "evaluate", 45, applies=can_use_words, icon="file")
)


@receiver(post_save, sender=Challenge)
def follow_protocol(instance: Challenge, update_fields: frozenset[str] | None, **_: Any) -> None:
    if update_fields and "protocol_source" in update_fields:
        retire_outdated(instance)
