from challenge import registry

registry.scorers.add("duplex-timing", "judging.duplex.timing.TIMING")
registry.scorers.add("duplex-rules", "judging.duplex.rules.RULES")
registry.judge_views.add("duplex", "judging.duplex.view.view")
