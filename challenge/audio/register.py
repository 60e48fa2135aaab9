from challenge import registry

registry.job_handlers.add("store.prune", "challenge.pruning.run_pruning")
