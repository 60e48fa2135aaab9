from challenge import registry

registry.job_handlers.add("import.testset", "challenge.imports.testsets.import_testset")
registry.job_cleanups.add("import.testset", "challenge.imports.testsets.reject_testset")
registry.job_handlers.add("import.submission", "challenge.imports.submissions.import_submission")
registry.job_cleanups.add("import.submission", "challenge.imports.submissions.reject_submission")
