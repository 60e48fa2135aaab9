from challenge import registry
from judging.verdictfiles.formats import VERDICT_FORMATS

registry.scorers.add("multiple-choice", "judging.benchmarks.multiple_choice.MULTIPLE_CHOICE")
registry.scorers.add("takeover", "judging.benchmarks.full_duplex_bench.TAKEOVER")
registry.scorers.add("backchannels", "judging.benchmarks.full_duplex_bench.BACKCHANNELS")
registry.scorers.add("overlaps", "judging.benchmarks.full_duplex_bench.OVERLAPS")
registry.scorers.add("mtr-features", "judging.benchmarks.mtr.FEATURES")
registry.scorers.add("mtr-round-text", "judging.benchmarks.mtr.ROUND_TEXT")
registry.scorers.add("mtr-recording-text", "judging.benchmarks.mtr.RECORDING_TEXT")

registry.judge_views.add("interruption", "judging.benchmarks.views.show_interruption")
registry.judge_views.add("mtr-round", "judging.benchmarks.views.show_round")
registry.judge_views.add("mtr-reply", "judging.benchmarks.views.show_reply_alone")
registry.judge_views.add("mtr-recording", "judging.benchmarks.views.show_recording")

VERDICT_FORMATS.add("full-duplex-bench", "judging.benchmarks.verdict_files.SampleVerdicts")
