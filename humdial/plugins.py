"""Everything that can be plugged in, by name. An entry is a dotted path, which is imported on first use.

Protocol files and stored jobs hold these names, so a name never changes. The code behind it may move.
"""

# A protocol's `reader`. It turns a package into items or responses.
READERS = {
    "audio-folders": "challenge.readers.folders.reader.FoldersReader",
    "dialogues": "challenge.readers.dialogues.reader.DialogueReader",
    "duplex": "challenge.readers.duplex.reader.DuplexReader",
    "full-duplex-bench": "challenge.readers.full_duplex_bench.reader.FullDuplexBenchReader",
    "mtr-duplexbench": "challenge.readers.mtr.reader.MtrReader",
    "questions": "challenge.readers.questions.reader.QuestionsReader",
}

# A task's `scorers`. Each measures one response.
SCORERS = {
    "backchannels": "judging.benchmarks.full_duplex_bench.BACKCHANNELS",
    "duplex-rules": "judging.duplex.rules.RULES",
    "duplex-timing": "judging.duplex.timing.TIMING",
    "mtr-features": "judging.benchmarks.mtr.FEATURES",
    "mtr-recording-text": "judging.benchmarks.mtr.RECORDING_TEXT",
    "mtr-round-text": "judging.benchmarks.mtr.ROUND_TEXT",
    "multiple-choice": "judging.benchmarks.multiple_choice.MULTIPLE_CHOICE",
    "overlaps": "judging.benchmarks.full_duplex_bench.OVERLAPS",
    "takeover": "judging.benchmarks.full_duplex_bench.TAKEOVER",
}

# A task's `judge.view`. It chooses what the judge is shown of a response.
JUDGE_INPUTS = {
    "dialogue": "judging.llm.dialogue.view",
    "duplex": "judging.duplex.view.view",
    "interruption": "judging.benchmarks.views.show_interruption",
    "mtr-recording": "judging.benchmarks.views.show_recording",
    "mtr-reply": "judging.benchmarks.views.show_reply_alone",
    "mtr-round": "judging.benchmarks.views.show_round",
}

# A protocol's `aggregator`. It turns evidence into a leaderboard.
AGGREGATORS = {
    "duplex": "scoring.duplex.aggregator.DuplexAggregator",
    "weighted-means": "scoring.means.aggregator.WeightedMeans",
}

# The files that `import verdicts` reads, beside the JSON Lines of HumDial's scripts.
VERDICT_FORMATS = {
    "content-tags": "scoring.duplex.label_files.ContentTags",
    "full-duplex-bench": "judging.benchmarks.verdict_files.SampleVerdicts",
}

# The stages of a run.
STAGES = {
    "judge": "judging.llm.planning.stage",
    "measure": "judging.measuring.stages.MEASURE",
    "transcribe": "judging.measuring.stages.TRANSCRIBE",
}

# A job's `kind`, and the function that runs it.
JOB_HANDLERS = {
    "import-ratings": "annotation.exchange.jobs.run_import",
    "import.submission": "challenge.imports.submissions.import_submission",
    "import.testset": "challenge.imports.testsets.import_testset",
    "judge.trial": "judging.llm.trials.run_trial",
    "judge.verdict": "judging.llm.jobs.give_verdict",
    "make-kit": "annotation.exchange.jobs.run_kit",
    "portal.inputs": "challenge.portal.inputs.build_inputs",
    "prepare-audio": "annotation.rating.preparing.prepare_audio",
    "release": "scoring.releases.freezing.run_release_job",
    "run.advance": "challenge.jobs.runs.advance_run",
    "speech.measure": "judging.measuring.stages.measure_items",
    "speech.transcribe": "judging.measuring.stages.measure_items",
    "store.prune": "challenge.pruning.run_pruning",
}

# What is called, in the same transaction, when a job of that kind fails for good.
JOB_CLEANUPS = {
    "import-ratings": "challenge.imports.sources.discard_source",
    "import.submission": "challenge.imports.submissions.reject_submission",
    "import.testset": "challenge.imports.testsets.reject_testset",
    "run.advance": "challenge.jobs.runs.stop_unplanned_run",
}
