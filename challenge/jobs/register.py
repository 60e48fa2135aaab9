from challenge import registry

registry.job_handlers.add("run.advance", "challenge.jobs.runs.advance_run")
registry.job_cleanups.add("run.advance", "challenge.jobs.runs.stop_unplanned_run")
