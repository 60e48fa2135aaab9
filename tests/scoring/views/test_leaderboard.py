import html
import re

import pytest
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge
from challenge.domain.challenges import create_challenge
from challenge.models import Response
from challenge.protocol import read_protocol_source
from judging.domain.judges import simulated_judge
from scoring.aggregators.results import Column, Figure, Results, Standing
from scoring.domain.evidence import compute_results
from scoring.domain.leaderboard.grids import leaderboard_grids
from scoring.domain.leaderboard.links import Links
from scoring.domain.results_cache import forget_results
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.scored import record_verdict

TABS = ["leaderboard", "leaderboard-uncertainty", "leaderboard-sensitivity", "leaderboard-planner"]


def scored(count=2, panel=3, name="Simulated"):
    challenge = build_challenge(count, name)
    add_verdicts(challenge)
    add_ratings(challenge, panel, per_clip=panel - 1)
    return challenge


@pytest.fixture
def challenge(db):
    return scored()


@pytest.fixture
def visit(administrator, client_of):
    client = client_of(administrator)

    def get(name, challenge, *keys, status=200, **query):
        response = client.get(reverse(name, args=[challenge.slug, *keys]), query)
        assert response.status_code == status
        return response

    return get


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def spoken(challenge):
    return Response.objects.filter(team__challenge=challenge, item__task="task3").first()


def every_page(challenge):
    response = spoken(challenge)
    yield from ((name, challenge) for name in TABS)
    yield from ((name, challenge, response.team_id) for name in ("leaderboard-team", "leaderboard-items"))
    yield "response-evidence", challenge, response.pk


@pytest.mark.parametrize("scope", ["overall", "en"])
def test_the_leaderboard_shows_each_final_with_its_interval_best_first(challenge, visit, scope):
    figures = {each.team: each.figure("final", scope) for each in compute_results(challenge).standings}
    rows = re.findall(
        r"(Team \d) ([\d.]+) Interval ([\d.]+)–([\d.]+)", words(visit("leaderboard", challenge, language=scope))
    )
    assert [row[0] for row in rows] == sorted(figures, key=lambda team: -figures[team].value)
    for team, *shown in rows:
        figure = figures[team]
        assert list(map(float, shown)) == pytest.approx([figure.value, figure.low, figure.high], abs=0.00501)


def test_in_one_language_a_strength_of_zero_stands_above_a_negative_one():
    values = {"Unheard": None, "Weak": -1, "Average": 0, "Strong": 1}
    standings = [Standing(team, "late", figures={"en": {"final": Figure(value)}}) for team, value in values.items()]
    (grid,) = leaderboard_grids(Results(["en"], [Column("final", "Strength")], standings), "en", Links(None))
    assert [line.team for line in grid.lines] == ["Strong", "Average", "Weak", "Unheard"]


def test_the_items_behind_a_figure_average_to_it(challenge, visit):
    team = challenge.teams.first()
    page = visit("leaderboard-items", challenge, team.pk, column="D2", language="zh", order="highest")
    values = [line.values[0].value for line in page.context["rows"]]
    assert values == sorted(values, reverse=True)
    assert sum(values) / 2 == compute_results(challenge).standing(team.name).figure("D2", "zh").value


def test_before_any_rating_every_page_says_what_is_outstanding(db, visit):
    challenge = build_challenge(2)
    add_verdicts(challenge)
    texts = [words(visit(*page)) for page in every_page(challenge)]
    assert "Scores that raters have yet to give: 64" in texts[0]
    assert "have no scores yet: D2 (zh, en), D3 (zh, en)" in texts[0]
    assert "No ranking to test yet" in texts[2] and "Too little evidence to plan from" in texts[3]
    unscored = visit("leaderboard-items", challenge, challenge.teams.first().pk, show="unscored")
    assert {line.row.item.task for line in unscored.context["rows"]} == {"task3"}


def test_an_empty_challenge_says_what_to_do(db, visit):
    challenge = create_challenge("Empty", read_protocol_source("humdial-track1"))
    assert all("Nothing to score yet" in words(visit(name, challenge)) for name in TABS)


def test_no_page_asks_more_of_the_database_as_the_challenge_grows(challenge, visit):
    def queries(page):
        forget_results()
        with CaptureQueriesContext(connection) as asked:
            visit(*page)
        return len(asked)

    larger = scored(count=4, panel=5, name="Larger")
    assert list(map(queries, every_page(challenge))) == list(map(queries, every_page(larger)))


def test_teams_and_responses_of_another_challenge_and_unknown_columns_are_not_found(challenge, visit):
    foreign = spoken(build_challenge(1, "Other"))
    visit("leaderboard-team", challenge, foreign.team_id, status=404)
    visit("leaderboard-items", challenge, foreign.team_id, status=404)
    visit("response-evidence", challenge, foreign.pk, status=404)
    visit("leaderboard-items", challenge, challenge.teams.first().pk, column="nothing", status=404)


def test_what_teams_and_judges_wrote_stays_text(challenge, visit):
    markup = "<img src=x onerror=alert(1)>"
    response = spoken(challenge)
    challenge.teams.filter(pk=response.team_id).update(name=markup)
    challenge.raters.filter(pk=challenge.raters.first().pk).update(name=markup)
    Response.objects.filter(pk=response.pk).update(content={"replies": [markup]})
    judge = simulated_judge("Simulated judge")
    record_verdict(response, judge, {"task3_d1": 2}, {"task3_d1": markup}, prompt=markup, raw_reply=markup)
    pages = [visit(*page).text for page in every_page(challenge)]
    assert not any("<img" in page for page in pages)
    assert pages[-1].count(f"<pre>{html.escape(markup)}</pre>") == 2


def test_own_weights_rank_again_and_nonsense_is_refused(challenge, visit):
    weights = {f"weight-{key}": 0 for key in ("T1", "T2", "D1", "D2", "D3")}
    assert "At least one weight must be above 0." in words(visit("leaderboard-sensitivity", challenge, **weights))
    official, own = visit("leaderboard-sensitivity", challenge, **weights | {"weight-D1": 1}).context["own"].cells
    best = compute_results(challenge).standings[0].figure("D1").value
    assert own[0].text.endswith(f"({best:.2f})") and own != official


@pytest.mark.parametrize(
    ("gap", "answer"),
    [
        ("4", "already enough"),
        ("0.001", "out of reach"),
        ("0.5", "would do"),
        ("nan", "Enter a number"),
        ("0", "0.001"),
    ],
)
def test_the_planner_answers_for_the_gap_asked(challenge, visit, gap, answer):
    assert answer in words(visit("leaderboard-planner", challenge, gap=gap))


def test_a_ruling_needs_an_organizer_and_a_reason(challenge, member, client_of):
    response = spoken(challenge)
    address = reverse("response-language", args=[challenge.slug, response.pk])
    assert client_of(member(challenge, "auditor")).post(address, {"wrong": True, "reason": "French"}).status_code == 403
    assert client_of(member(challenge)).post(address, {"wrong": True, "reason": " "}).status_code == 400
    assert spoken(challenge).faults == []


def test_without_a_challenge_the_table_has_no_links(challenge):
    template = Template("{% load leaderboard %}{% leaderboard_table results %}{% side_tables results %}")
    table = template.render(Context({"results": compute_results(challenge)}))
    assert "Team 8" in table and "href" not in table


def test_the_published_leaderboards_are_open_to_all_and_shown_in_chinese(db, client):
    page = words(client.get(reverse("published-2026"), headers={"Accept-Language": "zh-CN"}))
    assert "1 TeleAI 4.27" in page and "1 Cookie_asr 76.6" in page and "总分" in page


@pytest.mark.browser
def test_a_figure_opens_down_to_its_audio_and_a_wrong_language_finding_can_be_overruled(track1, member, page_of):
    add_verdicts(track1)
    add_ratings(track1, panel=3, per_clip=2)
    page = page_of(member(track1))
    page.goto(reverse("leaderboard", args=[track1.slug]) + "?language=zh")
    assert serious_accessibility_findings(page) == []

    page.get_by_role("row", name="Cinder").first.locator("a.value").last.click()
    page.get_by_role("link", name="Penalised").click()
    page.get_by_role("row", name="Wrong language").first.get_by_role("link").click()
    page.wait_for_function("() => document.querySelector('.scored audio')?.duration > 1")
    assert page.locator(".stat-value").all_inner_texts() == ["1", "1", "1"]
    assert page.get_by_text("Enters no score").is_visible()

    page.get_by_text("Overrule this finding").click()
    page.get_by_label("Reason").fill("The user asked for English.")
    page.get_by_role("button", name="Lift the penalty").click()
    page.get_by_text("An organizer overruled").wait_for()
    assert page.locator(".stat-value").all_inner_texts()[1:] == ["Unscored", "Unscored"]
    assert track1.log.filter(action="response.ruled").get().reason == "The user asked for English."
    assert serious_accessibility_findings(page) == []
