import pytest

from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Response
from judging.domain.exhibits import build_exhibit
from judging.domain.transcriber_choice import choose_transcriber
from judging.llm.exhibits import NotReady
from tests.fixtures.stand_in_transcriber import transcription_server


def response_to(task):
    return Response.objects.get(item__task=task, team__name="Attentive")


def shown(response):
    exhibit = build_exhibit(response.team.challenge.protocol, response)
    return {section.title: section.text.splitlines() for section in exhibit.sections}


def test_the_judge_sees_four_word_timed_transcripts_and_the_event(worded):
    response = response_to("ask")
    sections = shown(response)
    assert list(sections) == [
        "User, with the event",
        "Assistant, with the event",
        "User, clean run",
        "Assistant, clean run",
        "Start and end of the event",
    ]
    assert sections["Assistant, with the event"] == [
        f"{a:.2f}-{b:.2f} {w}" for w, a, b in response.content["words"]["output"]
    ]
    assert sections["User, with the event"][-1].endswith(" take?")
    assert sections["User, clean run"][-1].endswith(" bread?")
    response.item.language = "zh"
    assert "助手（有事件）" in shown(response)


def test_speech_to_others_is_cut_to_begin_at_the_follow_up(worded):
    response = response_to("talk_to_others")
    _, follow_up, aside = response.item.content["segments"]
    response.content["words"]["output"] = [
        ["before", follow_up["start"] - 1, follow_up["start"] + 0.2],
        ["during", follow_up["start"] + 0.3, follow_up["end"] + 0.2],
        ["after", follow_up["start"] + 5, follow_up["start"] + 6],
    ]
    sections = shown(response)
    assert sections["Assistant, with the event"] == ["5.00-6.00 after"]
    assert sections["User, with the event"][0].startswith("0.00-")
    assert sections["User, with the event"][0].endswith(" What")
    assert sections["Start and end of the event"][0].startswith(f"{aside['start'] - follow_up['start']:.2f}-")


def test_missing_outputs(worded):
    response = response_to("ask")
    del response.audio["clean_output"], response.content["words"]["clean_output"]
    assert list(shown(response))[:-1] == ["User, with the event", "Assistant, with the event"]
    del response.audio["output"], response.content["words"]["output"]
    assert build_exhibit(worded.protocol, response) is None


def test_from_audio_the_view_waits_for_transcripts_and_takes_the_users_words_from_the_annotation(small):
    with pytest.raises(NotReady):
        shown(response_to("ask"))
    with transcription_server() as server:
        choose_transcriber("parakeet", server.url)
        start_run(small, stages=["transcribe"])
        run_due_jobs()
    sections = shown(response_to("ask"))
    assert [line.split(" ", 1)[1] for line in sections["User, with the event"]] == [
        "Could you explain how to bake a simple loaf of bread?",
        "Wait, how long does that take?",
    ]
    assert sections["User, clean run"] == sections["User, with the event"][:1]
    assert sections["Assistant, with the event"][0].endswith(" word0")
    assert sections["Assistant, clean run"][0].endswith(" word0")
