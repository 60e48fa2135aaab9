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
    "backchannels": "judging.scorers.full_duplex_bench.BACKCHANNELS",
    "duplex-rules": "judging.scorers.duplex_rules.RULES",
    "duplex-timing": "judging.scorers.duplex_timing.TIMING",
    "mtr-features": "judging.scorers.mtr.FEATURES",
    "mtr-recording-text": "judging.scorers.mtr.RECORDING_TEXT",
    "mtr-round-text": "judging.scorers.mtr.ROUND_TEXT",
    "multiple-choice": "judging.scorers.multiple_choice.MULTIPLE_CHOICE",
    "overlaps": "judging.scorers.full_duplex_bench.OVERLAPS",
    "takeover": "judging.scorers.full_duplex_bench.TAKEOVER",
}

# A task's `judge.view`. It chooses what the judge is shown of a response.
JUDGE_INPUTS = {
    "dialogue": "judging.inputs.dialogue.show_dialogue",
    "duplex": "judging.inputs.duplex.show_duplex",
    "interruption": "judging.inputs.benchmarks.show_interruption",
    "mtr-recording": "judging.inputs.benchmarks.show_recording",
    "mtr-reply": "judging.inputs.benchmarks.show_reply_alone",
    "mtr-round": "judging.inputs.benchmarks.show_round",
}

# A protocol's `aggregator`. It turns evidence into a leaderboard.
AGGREGATORS = {
    "duplex": "scoring.aggregators.duplex.aggregator.DuplexAggregator",
    "side-by-side": "scoring.aggregators.side_by_side.aggregator.SideBySide",
    "weighted-means": "scoring.aggregators.means.aggregator.WeightedMeans",
}

# The files that `import verdicts` reads, beside the JSON Lines of HumDial's scripts.
VERDICT_FORMATS = {
    "content-tags": "scoring.domain.duplex.label_files.ContentTags",
    "full-duplex-bench": "judging.domain.verdict_files.full_duplex_bench.SampleVerdicts",
}

# A live system's `kind`, and its adapter.
SYSTEM_KINDS = {
    "cascade": "driving.adapters.cascade.Cascade",
    "chat": "driving.adapters.chat.AudioChat",
    "command": "driving.adapters.command.Command",
    "realtime": "driving.adapters.sockets.realtime.Realtime",
    "openai-live": "driving.adapters.sockets.openai_live.OpenAILive",
    "gemini-live": "driving.adapters.sockets.gemini_live.GeminiLive",
    "moshi": "driving.adapters.sockets.moshi.Moshi",
}

# By a protocol's `reader`: how its test set is played to a live system, and where the replies are written.
DRIVE_SCRIPTS = {
    "audio-folders": "driving.run.dialogues.FoldersScript",
    "dialogues": "driving.run.dialogues.DialoguesScript",
    "duplex": "driving.run.recordings.DuplexScript",
    "full-duplex-bench": "driving.run.recordings.FullDuplexBenchScript",
    "mtr-duplexbench": "driving.run.rounds.RoundsScript",
    "questions": "driving.run.interactive.InteractiveScript",
}

# The stages of a run.
STAGES = {
    "judge": "judging.domain.judge_stage.stage",
    "judge-pairs": "scoring.domain.audit.pairs.stage",
    "measure": "judging.domain.speech_stages.MEASURE",
    "transcribe": "judging.domain.speech_stages.TRANSCRIBE",
}

# A job's `kind`, and the function that runs it.
JOB_HANDLERS = {
    "appeal.verdict": "scoring.domain.appeals.decisions.run_appeal_job",
    "drive": "driving.domain.drive_jobs.run_drive",
    "drive.finish": "driving.domain.drive_jobs.finish_drive",
    "import-ratings": "annotation.domain.exchange.jobs.run_import",
    "import.submission": "challenge.domain.imports.submissions.import_submission",
    "import.testset": "challenge.domain.imports.testsets.import_testset",
    "judge.pair": "judging.domain.pair_verdicts.give_pair_verdict",
    "judge.trial": "judging.domain.trials.run_trial",
    "judge.verdict": "judging.domain.verdict_jobs.give_verdict",
    "mail": "challenge.domain.mail.send_mail",
    "make-kit": "annotation.domain.exchange.jobs.run_kit",
    "portal.inputs": "challenge.domain.team_inputs.build_inputs",
    "prepare-audio": "annotation.domain.blinding.audio_jobs.prepare_audio",
    "prepare-clip": "annotation.domain.blinding.audio_jobs.prepare_clip",
    "release": "scoring.domain.releases.freeze.run_release_job",
    "run.advance": "challenge.jobs.runs.advance_run",
    "script.draft": "authoring.domain.drafting.draft_script",
    "speech.measure": "judging.domain.speech_stages.measure_items",
    "speech.transcribe": "judging.domain.speech_stages.measure_items",
    "store.prune": "challenge.domain.unused_files.run_pruning",
    "system.test": "driving.domain.system_tests.run_test",
    "take.transcribe": "authoring.domain.take_transcripts.transcribe_take",
    "takes.check-emotions": "authoring.domain.emotion_checks.send_takes",
    "takes.import": "authoring.domain.studio_files.import_studio_files",
    "takes.synthesise": "authoring.domain.synthetic_voices.voice_lines",
    "testset.assemble": "authoring.domain.assemblies.run_assembly",
}

# What is called, in the same transaction, when a job of that kind fails for good.
JOB_CLEANUPS = {
    "appeal.verdict": "scoring.domain.appeals.decisions.reopen_appeal",
    "drive": "driving.domain.drive_jobs.stop_drive",
    "import-ratings": "challenge.domain.imports.sources.discard_source",
    "import.submission": "challenge.domain.imports.submissions.reject_submission",
    "import.testset": "challenge.domain.imports.testsets.reject_testset",
    "mail": "challenge.domain.mail.forget_body",
    "run.advance": "challenge.jobs.runs.stop_unplanned_run",
    "takes.import": "challenge.domain.imports.sources.discard_source",
    "takes.synthesise": "authoring.domain.synthetic_voices.forget_key",
    "testset.assemble": "authoring.domain.assemblies.discard_archive",
}
