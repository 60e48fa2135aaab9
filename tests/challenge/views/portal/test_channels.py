import shutil

import numpy as np
import pytest
import soundfile
from django.urls import reverse

from challenge.jobs.execution import run_due_jobs
from challenge.storage.audio import open_audio


@pytest.mark.parametrize("way", ["command", "organizer's form", "organizer's API", "team's form", "team's API"])
def test_the_chosen_channel_is_the_one_that_is_stored(
    challenge, team, competing, organizing, humdial, zipped, track1_corpus, tmp_path, way
):
    item = challenge.items.filter(task="task3").first()
    folder = shutil.copytree(track1_corpus / "submissions" / "Aurora", tmp_path / "outputs")
    (file,) = folder.rglob(f"{item.key}_{item.content['turns'][item.content['scored_turn']]['id']}_response.wav")
    voice, rate = soundfile.read(file)
    soundfile.write(file, np.column_stack([voice[::-1], voice]), rate)

    client = competing if way.startswith("team") else organizing
    if way == "command":
        humdial("import", "submission", challenge.slug, folder, "--team", "Aurora", "--channel", "Right")
    elif way.endswith("API"):
        fields = {"file": zipped(folder), "team": team.pk, "channel": "right"}
        client.post(reverse("api-submissions-list", args=[challenge.slug]), fields)
    else:
        route = ("portal", [challenge.slug]) if client is competing else ("team", [challenge.slug, team.pk])
        client.post(reverse(route[0], args=route[1]), {"package": zipped(folder), "channel": "right"})
    run_due_jobs()

    with open_audio(team.responses.get(item=item).audio["reply"]["sha256"]) as stored:
        assert np.allclose(soundfile.read(stored)[0], voice, atol=1e-4)
