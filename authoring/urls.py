from django.urls import include, path

from authoring.views import actors, assemblies, drafting, emotion_checks, recording, scripts, take_sources, takes

challenge_patterns = [
    path("", scripts.overview, name="scripts"),
    path("scripts/review/", scripts.review, name="scripts-review"),
    path("scripts/<int:script_id>/", scripts.edit, name="script"),
    path("scripts/spreadsheet/", scripts.spreadsheet, name="scripts-sheet"),
    path("scripts/lines.<str:suffix>", scripts.download, name="scripts-download"),
    path("scripts/draft/", drafting.plan, name="scripts-draft"),
    path("scripts/prompts/<str:language>/", drafting.prompts, name="scripts-prompts"),
    path("scripts/balance/", drafting.balance, name="scripts-balance"),
    path("actors/", actors.actors, name="actors"),
    path("actors/cast/", actors.cast, name="actors-cast"),
    path("actors/<int:actor_id>/", actors.actor, name="actor"),
    path("actors/<int:actor_id>/link/", actors.renew_link, name="actor-link"),
    path("actors/<int:actor_id>/withdraw/", actors.withdraw, name="actor-withdraw"),
    path("takes/", takes.takes, name="takes"),
    path("takes/review/", takes.review, name="takes-review"),
    path("takes/accept/", takes.accept_all, name="takes-accept"),
    path("takes/transcribe/", takes.transcribe, name="takes-transcribe"),
    path("takes/<int:take_id>/audio/", takes.take_audio, name="take-audio"),
    path("takes/studio/", take_sources.studio, name="studio"),
    path("takes/studio/lines.csv", take_sources.studio_lines, name="studio-lines"),
    path("takes/synthetic/", take_sources.voices, name="synthetic-voices"),
    path("takes/emotions/", emotion_checks.emotion_check, name="emotion-check"),
    path("assemble/", assemblies.assemble, name="assemble"),
    path("assemble/<int:assembly_id>/", assemblies.assembly, name="assembly"),
    path("assemble/<int:assembly_id>/download/", assemblies.download, name="assembly-download"),
    path("assemble/<int:assembly_id>/import/", assemblies.import_as_testset, name="assembly-import"),
]
actor_patterns = [
    path("", recording.record, name="record"),
    path("check/", recording.check_microphone, name="record-check"),
    path("takes/", recording.save_take, name="record-take"),
    path("takes/<int:take_id>/audio/", recording.own_audio, name="record-audio"),
]
urlpatterns = [
    path("c/<slug:slug>/testset/build/", include(challenge_patterns)),
    path("c/<slug:slug>/record/", include(actor_patterns)),
]
