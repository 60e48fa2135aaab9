from challenge import registry
from challenge.problems import Message
from judging.measuring.stages import can_use_words

registry.stages.add("measure", "judging.measuring.stages.MEASURE")
registry.stages.add("transcribe", "judging.measuring.stages.TRANSCRIBE")
registry.job_handlers.add("speech.measure", "judging.measuring.stages.measure_items")
registry.job_handlers.add("speech.transcribe", "judging.measuring.stages.measure_items")
registry.tabs.append(
    registry.Tab(Message("Transcripts"), "transcripts", "evaluate", 45, applies=can_use_words, icon="file")
)
