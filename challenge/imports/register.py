from challenge import registry
from challenge.imports import sources, submissions, testsets
from challenge.signals import job_failed

registry.job_handlers.add(testsets.KIND, "challenge.imports.testsets.import_testset")
registry.job_handlers.add(submissions.KIND, "challenge.imports.submissions.import_submission")
job_failed.connect(submissions.reject_submission, sender=submissions.KIND)
for kind in (testsets.KIND, submissions.KIND):
    job_failed.connect(sources.discard_source, sender=kind)
