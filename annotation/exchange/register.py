from challenge import registry

registry.job_handlers.add("import-ratings", "annotation.exchange.jobs.run_import")
registry.job_handlers.add("make-kit", "annotation.exchange.jobs.run_kit")
registry.job_cleanups.add("import-ratings", "challenge.imports.sources.discard_source")
