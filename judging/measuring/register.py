from challenge import registry

registry.stages.add("measure", "judging.measuring.stages.MEASURE")
registry.stages.add("transcribe", "judging.measuring.stages.TRANSCRIBE")
registry.job_handlers.add("speech.measure", "judging.measuring.stages.measure_items")
registry.job_handlers.add("speech.transcribe", "judging.measuring.stages.measure_items")
