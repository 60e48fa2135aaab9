from challenge import registry

registry.job_handlers.add("run.advance", "challenge.jobs.runs.advance_run")
