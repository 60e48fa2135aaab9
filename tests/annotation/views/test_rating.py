"""The rating page in Chromium."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.domain.blinding import audio_jobs
from annotation.domain.panel.invitations import invite_rater
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.rating.desk import open_desk, scores_of
from annotation.domain.studies import mark_example_clip
from annotation.models import Assignment, Kind, ProblemReport, Rater, Rating
from benchmarks.harness.rating_page import answer, clip_on_show, listen, pass_steps, rate_clip
from challenge.jobs.execution import run_due_jobs
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.studies import D2, D3, add_rater, configure, make_study, rate, stay_away

pytestmark = pytest.mark.browser


@pytest.fixture
def sit(page_of):
    def open_page(study, language="en", **options):
        page = page_of(add_rater(study, language).user, **options)
        page.goto(reverse("rate", args=[study.challenge.slug]))
        return page

    return open_page


def stored(token):
    return scores_of(Assignment.objects.get(token=token))


def test_a_rater_goes_from_consent_to_the_last_clip_by_keyboard_in_their_language(sit):
    steps = dict.fromkeys(["ask_consent", "ask_profile", "show_instructions", "check_headphones"], True)
    study = make_study(teams=2, items=1, languages=["zh"], refuse_hasty_ratings=True, **steps)
    page = sit(study, "zh")
    expect(page.locator("h1")).to_have_text("知情同意")
    pass_steps(page)

    clip_on_show(page)
    expect(page.locator(".turn-text")).to_have_text(["Opening 0.", "I am listening.", "Trouble 0."])
    expect(page.locator(".level-text")).to_have_count(10)
    expect(page.locator(".level-text").last).to_have_text("与真人无异。")
    assert serious_accessibility_findings(page) == []
    first = rate_clip(page, 4, 2)
    expect(page.locator(".rating-progress")).to_contain_text("已评 1 条，共约 2 条")
    second = rate_clip(page, 1, 5)

    expect(page.locator("#panels")).to_contain_text("您已全部完成", use_inner_text=True)
    assert (stored(first), stored(second)) == ({D2: 4, D3: 2}, {D2: 1, D3: 5})
    assert Assignment.objects.get(token=first).listened_seconds > 0.2


def test_seeking_to_the_end_does_not_unlock_the_scales(sit):
    page = sit(make_study(seconds=1.5))
    page.wait_for_selector("#player[data-state=ready]")
    page.locator("#player input").fill("1.3")
    page.click(".player-toggle")
    expect(page.locator("#hint")).to_contain_text("You skipped a part", use_inner_text=True)
    answer(page, 3, 3)

    expect(page.locator(".level input").first).to_be_disabled()
    expect(page.locator(".level :checked")).to_have_count(0)
    page.keyboard.press("r")
    expect(page.locator(".level input").first).to_be_enabled()
    assert not Rating.objects.exists()


def test_a_reply_started_in_the_instant_that_a_users_turn_begins_plays_to_its_end(sit):
    page = sit(make_study())
    page.wait_for_selector("#player[data-state=ready]")
    page.evaluate("""() => {
        const turn = document.querySelector("#conversation audio"), play = turn.play;
        turn.play = () => {
            const playing = play.call(turn);
            document.querySelector(".player-toggle").click();
            return playing;
        };
    }""")
    page.locator(".turn-play").first.click()
    expect(page.locator("#rating")).to_have_attribute("data-phase", "answering", timeout=20_000)


def test_on_a_phone_a_double_tap_stores_one_rating_and_saved_waits_for_the_server(sit):
    page = sit(make_study(), phone=True, dark=True)
    token = clip_on_show(page)
    page.tap(".player-toggle")
    page.tap(f"[name={D2}][value='5']")
    page.tap(f"[name={D3}][value='3']")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_accessibility_findings(page) == []
    held_back = []
    page.route("**/rating/", lambda route: held_back.append(route))

    with page.expect_request("**/rating/"):
        page.dblclick("#submit")
    # The next clip was fetched ahead, so it plays while the server has not even been asked.
    page.wait_for_selector("#player[data-state=ready]")
    assert clip_on_show(page) != token
    expect(page.locator("#save-status")).to_have_text("Saving…", use_inner_text=True)
    assert not Rating.objects.exists()

    held_back[0].continue_()
    expect(page.locator("#save-status")).to_have_text("Saved", use_inner_text=True)
    assert len(held_back) == 1
    assert sorted(Rating.objects.values_list("assignment__token", "dimension", "score")) == [
        (token, D2, 5),
        (token, D3, 3),
    ]


def test_ratings_made_offline_arrive_after_a_reload_though_their_clips_went_to_someone_else(sit):
    study = make_study(teams=2, items=1, ratings_per_clip=1, refuse_hasty_ratings=True)
    page = sit(study)
    first = clip_on_show(page)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    listen(page)
    answer(page, 2, 3)
    second = clip_on_show(page)
    listen(page)
    answer(page, 4, 5)
    expect(page.locator("#trouble")).to_contain_text("(2 waiting)", use_inner_text=True)
    page.route("**/rating/", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(page.locator("#trouble")).to_contain_text("(2 waiting)", use_inner_text=True)

    stay_away(hours=1)
    assert open_desk(study, add_rater(study)).in_hand
    assert Assignment.objects.get(token=first).state == Assignment.State.RETURNED
    page.unroute("**/rating/")

    assert clip_on_show(page) is None
    assert (stored(first), stored(second)) == ({D2: 2, D3: 3}, {D2: 4, D3: 5})


def test_a_refused_answer_is_not_hidden_by_the_saved_one_behind_it(sit):
    page = sit(make_study())
    first = clip_on_show(page)
    page.route("**/rating/", lambda route: route.abort())
    for _ in range(2):
        second = clip_on_show(page)
        listen(page)
        answer(page, 2, 2)
    rate(Assignment.objects.get(token=first), 5)  # as from another window
    with page.expect_response(f"**/{second}/rating/"):
        page.unroute("**/rating/")

    assert clip_on_show(page) not in (first, second)
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes('outbox'))")
    expect(page.locator("#trouble")).to_contain_text("One answer was not saved", use_inner_text=True)
    rate_clip(page, 3, 3)


def test_a_rater_resumes_after_a_reload_corrects_their_last_rating_and_reports_a_problem(sit):
    page = sit(make_study())
    rated = rate_clip(page, 1, 1)
    next_clip = clip_on_show(page)
    page.reload()
    assert clip_on_show(page) == next_clip

    page.keyboard.press("b")
    assert clip_on_show(page) == rated
    expect(page.locator(f"[name={D2}][value='1']")).to_be_checked()
    page.keyboard.press("ArrowDown")
    rate_clip(page, 4)
    assert stored(rated) == {D2: 1, D3: 4}
    assert list(Rating.objects.filter(current=False).values_list("dimension", "score")) == [(D3, 1)]
    assert clip_on_show(page) == next_clip

    page.keyboard.press("p")
    page.get_by_label("The reply names its system").check()
    page.get_by_label("Details").press_sequentially("b 1 p?")
    with page.expect_response("**/problem/"):
        page.get_by_role("button", name="Send and skip").click()
    report = ProblemReport.objects.get()
    assert (report.assignment.token, report.problem, report.note) == (next_clip, "names_system", "b 1 p?")
    assert clip_on_show(page) not in (next_clip, None)


def test_practice_gives_feedback_and_a_long_stretch_brings_a_reminder(sit):
    study = configure(make_study(), break_minutes=45)
    mark_example_clip(study.clips.first(), {D2: 5, D3: 2}, "Warm, but robotic.")
    page = sit(study)
    expect(page.locator("#practice-badge")).to_be_visible()
    rate_clip(page, 5, 4)
    expect(page.locator("#feedback")).to_contain_text("Warm, but robotic.")
    expect(page.locator(".level:has(.level-reference:visible) .level-number")).to_have_text(["5", "2"])
    page.keyboard.press("Enter")

    expect(page.locator("#practice-badge")).to_be_hidden()
    rate_clip(page, 3, 3)
    expect(page.locator("#break-dialog")).to_be_hidden()
    page.evaluate("""() => {
        const key = Object.keys(localStorage).find((name) => name.includes("stretch"));
        localStorage[key] = JSON.stringify({began: Date.now() - 46 * 60 * 1000, last: Date.now()});
    }""")
    rate_clip(page, 3, 3)
    expect(page.locator("#break-dialog")).to_contain_text("rating for 45 minutes")
    expect(page.locator("#break-dialog")).to_be_visible()
    assert Rating.objects.filter(kind=Kind.PRACTICE).count() == 2


def test_audio_that_fails_to_load_can_be_tried_again(page_of):
    study = make_study()
    page = page_of(add_rater(study).user)
    page.route("**/audio/**", lambda route: route.abort())
    page.goto(reverse("rate", args=[study.challenge.slug]))
    expect(page.locator(".player-failure")).to_be_visible()
    page.unroute("**/audio/**")
    page.get_by_role("button", name="Try again").click()
    page.wait_for_selector("#player[data-state=ready]")
    page.keyboard.press("a")  # the user's last turn, then the reply
    page.wait_for_selector("#rating[data-phase=answering]")
    assert stored(rate_clip(page, 2, 2)) == {D2: 2, D3: 2}


OLD_BROWSER = """
    delete AbortSignal.timeout;
    delete Array.prototype.at;
    delete HTMLFormElement.prototype.requestSubmit;
    for (const name of ["showModal", "close", "open"]) delete HTMLDialogElement.prototype[name];
"""


def test_a_browser_as_old_as_safari_15_can_rate_and_report(page_of):
    study = make_study()
    page = page_of(add_rater(study).user)
    page.add_init_script(OLD_BROWSER)
    page.goto(reverse("rate", args=[study.challenge.slug]))
    rated = clip_on_show(page)
    page.keyboard.press("a")
    page.wait_for_selector("#rating[data-phase=answering]")
    page.keyboard.press("ArrowUp")
    rate_clip(page, 2, 4)
    assert stored(rated) == {D2: 4, D3: 2}

    page.click("#report")
    page.get_by_label("Something else").check()
    with page.expect_response("**/problem/"):
        page.get_by_role("button", name="Send and skip").click()
    expect(page.locator("#report-dialog")).to_be_hidden()
    assert ProblemReport.objects.get().assignment.spent_seconds > 0


def test_a_page_whose_scripts_cannot_run_says_so(page_of):
    study = make_study()
    page = page_of(add_rater(study).user)
    page.route("**/scales*.js", lambda route: route.abort())
    page.goto(reverse("rate", args=[study.challenge.slug]))
    expect(page.get_by_text("This page could not start")).to_be_visible()


@pytest.mark.parametrize("interruption", ["correction", "cancelled correction", "reload"])
def test_the_answers_listening_and_time_of_an_unfinished_clip_are_kept(sit, interruption):
    page = sit(make_study())
    earlier = rate_clip(page, 1, 1)
    current = clip_on_show(page)
    listen(page)
    page.keyboard.press("5")
    page.evaluate("() => { const now = performance.now.bind(performance); performance.now = () => now() + 100e3 }")
    if interruption == "reload":
        page.reload()
    else:
        page.keyboard.press("b")
        assert clip_on_show(page) == earlier
        rate_clip(page, 2, 2) if interruption == "correction" else page.keyboard.press("Escape")

    assert clip_on_show(page) == current
    expect(page.locator("#rating")).to_have_attribute("data-phase", "answering")
    with page.expect_response(f"**/{current}/rating/"):
        answer(page, 3)
    done = Assignment.objects.get(token=current)
    assert scores_of(done) == {D2: 5, D3: 3}
    assert done.spent_seconds > 100
    assert 0.2 < done.listened_seconds < 0.6


def test_a_half_heard_reply_goes_on_where_it_stopped_after_a_correction(sit):
    page = sit(make_study(seconds=2))
    rate_clip(page, 1, 1, fast=True)
    current = clip_on_show(page)
    page.wait_for_selector("#player[data-state=ready]")
    page.evaluate("""() => new Promise((resolve) => {
        const audio = document.querySelector("#player audio");
        audio.addEventListener("timeupdate", function correct() {
            if (audio.currentTime < 0.6) return;
            audio.removeEventListener("timeupdate", correct);
            resolve(document.getElementById("correct").click());
        });
        audio.play();
    })""")
    page.keyboard.press("Escape")
    page.wait_for_selector("#player[data-state=ready]")
    assert page.evaluate("document.querySelector('#player audio').currentTime") >= 0.6
    assert rate_clip(page, 3, 3) == current
    assert 1.7 < Assignment.objects.get(token=current).listened_seconds < 2.2


def test_a_link_opened_in_a_second_tab_leaves_the_first_working_and_in_step(page_of):
    study = make_study()
    link = invite_rater(study.challenge, "Ann", "en", by=None).path
    first = page_of()
    first.goto(link)
    token = clip_on_show(first)
    second = first.context.new_page()
    second.goto(link)
    assert clip_on_show(second) == token

    assert stored(rate_clip(first, 2, 3)) == {D2: 2, D3: 3}
    expect(second.locator("#rating")).to_have_attribute("data-clip", clip_on_show(first))


def test_an_answer_waits_while_another_rater_is_signed_in_on_the_same_browser(page_of):
    study = make_study()
    ann, bo = (invite_rater(study.challenge, name, "en", by=None).path for name in ("Ann", "Bo"))
    page = page_of()
    page.goto(ann)
    token = clip_on_show(page)
    page.wait_for_selector("#player[data-state=ready]")
    page.request.get(bo)
    listen(page)
    answer(page, 2, 3)
    expect(page.locator("#save-status")).to_have_attribute("data-status", "signed-out")

    page.request.get(ann)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#save-status")).to_have_attribute("data-status", "saved")
    assert stored(token) == {D2: 2, D3: 3}


def test_an_excluded_rater_is_told_so_but_not_the_reason(sit):
    page = sit(make_study())
    clip_on_show(page)
    exclude_rater(Rater.objects.get(), "Clicks at random.", by=None)
    rate_clip(page, 3, 3)
    expect(page.locator("#panels")).to_contain_text("decided not to use your ratings", use_inner_text=True)
    page.reload()
    expect(page.locator("#panels")).to_contain_text("decided not to use your ratings", use_inner_text=True)
    assert "at random." not in page.content()


def test_the_player_says_that_a_long_clip_is_being_prepared_and_then_plays_it(sit, monkeypatch, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(audio_jobs, "LONG_SECONDS", 0.1)
    page = sit(make_study(teams=1, items=1))
    notice = page.get_by_text("This long clip is being prepared")
    expect(notice).to_be_visible()
    run_due_jobs()
    expect(notice).to_be_hidden()
    assert stored(rate_clip(page, 4, 2)) == {D2: 4, D3: 2}
