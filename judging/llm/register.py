from challenge import registry

registry.judge_views.add("dialogue", "judging.llm.dialogue.view")
registry.stages.add("judge", "judging.llm.planning.stage")
registry.job_handlers.add("judge.verdict", "judging.llm.jobs.give_verdict")
registry.job_handlers.add("judge.trial", "judging.llm.trials.run_trial")
