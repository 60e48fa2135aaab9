import io

import pytest
import soundfile
from django.urls import reverse

from annotation.domain.rating.onboarding import Step, next_step
from annotation.domain.studies import create_audit_study
from annotation.models import Assignment, Study
from benchmarks.harness.rating_page import count_beeps
from challenge.models import Response
from tests.fixtures.studies import add_rater, configure, make_study

pytestmark = pytest.mark.django_db
SWITCHES = {
    "ask_consent": Step.CONSENT,
    "ask_profile": Step.PROFILE,
    "check_headphones": Step.HEADPHONES,
    "show_instructions": Step.INSTRUCTIONS,
}


def url(name, study):
    return reverse(name, args=[study.challenge.slug])


@pytest.mark.parametrize(("switch", "step"), SWITCHES.items())
def test_each_step_has_its_own_switch_and_holds_back_the_clips(client_of, switch, step):
    study = make_study(**{switch: True})
    client = client_of(add_rater(study).user)
    assert client.get(url("rate", study)).context["step"] == step
    assert "redirect" in client.post(url("rate-clips", study)).json()
    assert not Assignment.objects.exists()

    configure(study, **{switch: False})
    assert client.post(url("rate-clips", study)).json()["clips"]


def test_consent_needs_the_tick_and_keeps_the_wording_that_was_agreed_to(client_of):
    study = make_study(ask_consent=True, ask_profile=True, consent_text={"en": "We keep <b>all</b> of it."})
    rater = add_rater(study)
    client = client_of(rater.user)
    page = client.post(url("rate", study), {"step": "consent"})
    assert b"We keep &lt;b&gt;all" in page.content

    for _ in range(2):
        page = client.post(url("rate", study), {"step": "consent", "agreed": "on"}, follow=True)
    assert (page.context["step"], page.context["form"].errors) == (Step.PROFILE, {})
    answers = {"education": "bachelor", "experience": "some", "proficiency": "native"}
    client.post(url("rate", study), {"step": "profile", **answers})
    rater.refresh_from_db()
    assert (rater.consented_to, rater.education, rater.proficiency) == (
        "We keep <b>all</b> of it.",
        "bachelor",
        "native",
    )


def test_the_headphone_check_fails_with_the_ears_swapped_or_mixed_and_passes_with_both(client_of):
    study = make_study(check_headphones=True)
    rater = add_rater(study)
    client = client_of(rater.user)

    def answer(hear):
        left, right = soundfile.read(io.BytesIO(client.get(url("rate-headphones", study)).content))[0].T
        heard = [min(count_beeps(ear), 5) for ear in hear(left, right)]
        client.post(url("rate", study), {"step": "headphones", "left": heard[0], "right": heard[1]})
        rater.refresh_from_db()
        return rater.headphones_passed_at is not None

    assert not answer(lambda left, right: (right, left))
    assert not answer(lambda left, right: (left + right, left + right))
    assert not answer(lambda left, right: (left, right * 0))
    assert answer(lambda left, right: (left, right))
    assert rater.headphone_failures == 3


def test_a_study_of_text_needs_no_headphones():
    study = make_study()
    audit = create_audit_study(study.challenge, "Audit", ["task3_d1"], Response.objects.all())
    configure(audit, state=Study.State.OPEN, ask_consent=False, ask_profile=False)
    assert next_step(audit, add_rater(study)) == Step.INSTRUCTIONS


def test_the_page_is_in_the_raters_language_whatever_the_browser_asks_for(client_of):
    study = make_study(languages=["zh"], show_instructions=True)
    page = client_of(add_rater(study, "zh").user).get(url("rate", study), headers={"Accept-Language": "en"})
    assert all(words in page.text for words in ('<html lang="zh-Hans">', "开始评分", "请从严评分"))
