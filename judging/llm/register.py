from challenge import registry

registry.judge_views.add("dialogue", "judging.llm.dialogue.view")
