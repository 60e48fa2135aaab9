from django.urls import reverse

from challenge.models import Erratum
from humdial.domain.tokens import issue_token
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.forms import hidden_inputs

KEY = "task3_3_en_0001_0001"


def test_an_organizer_plays_corrects_withdraws_and_undoes(scored, member, page_of):
    user = member(scored)
    page = page_of(user)
    page.goto(reverse("testset-items", args=[scored.slug]) + f"?key={KEY}")
    page.get_by_role("link", name=KEY).click()
    assert page.get_by_label("Turn 1", exact=True).evaluate("audio => audio.play().then(() => audio.duration)") > 0
    assert serious_accessibility_findings(page) == []
    page.get_by_label("Turn 1: text").fill("Something <b>else</b>")
    page.get_by_label("Reason").fill("Misheard")
    page.get_by_role("button", name="Preview the correction").click()
    page.get_by_text("Verdicts that no longer count: 3.").wait_for()
    assert not Erratum.objects.exists() and serious_accessibility_findings(page) == []
    page.get_by_role("button", name="Correct the item").click()
    page.get_by_text("Something <b>else</b>").wait_for()
    assert [each["field"] for each in Erratum.objects.get().changes] == ["turns.1.text"]

    page.get_by_label("Items", exact=True).fill(KEY)
    page.get_by_label("Reason").fill("Noise")
    page.get_by_role("button", name="Preview the withdrawal").click()
    page.get_by_role("button", name="Withdraw the items").click()
    other = page_of(user, language="zh-hans", phone=True)
    other.goto(reverse("errata", args=[scored.slug]))
    page.get_by_role("link", name="Undo").first.click()
    page.get_by_label("Reason").fill("It is fine")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Undo the change").click()
    page.get_by_text("the teams have been told").wait_for()
    assert list(Erratum.objects.values_list("undo_reason", flat=True)) == ["", "It is fine"]


def test_a_stale_form_cannot_write_over_a_correction(imported, member, client_of):
    client, item = client_of(member(imported)), imported.items.get(task="ask")
    url = reverse("item", args=[imported.slug, item.pk])
    shown = client.get(url)
    data = {name: each.value for name, each in shown.context["form"].correctable.items()}
    data |= {**hidden_inputs(shown), "reason": "Misheard", "confirmed": ""}
    assert client.post(url, {**data, "segments.1.text": "One"}).status_code == 302
    assert "changed after you opened it" in client.post(url, {**data, "segments.2.text": "Two"}).text
    assert [change["new"] for change in Erratum.objects.get().changes] == ["One"]


def test_the_api_previews_withdraws_corrects_and_undoes(imported, member, client):
    headers = {"Authorization": f"Bearer {issue_token(member(imported), 'Scripts')}"}
    name = imported.items.get(task="ask").secrets["blind"]["input"]

    def post(path, **body):
        url = reverse("api-errata-list", args=[imported.slug]) + path
        return client.post(url, {"reason": "Why", **body}, content_type="application/json", headers=headers)

    preview = post("withdraw/", items=[name], preview=True).json()
    assert len(preview["teams"]) == 2 and preview["errata"][0]["id"] is None and not Erratum.objects.exists()
    [withdrawal] = post("withdraw/", items=[name]).json()["errata"]
    assert post("correct/", item=name, values={"segments.1.text": "One"}).status_code == 400
    assert post(f"{withdrawal['id']}/undo/").json()["errata"][0]["undone_at"]
    [correction] = post("correct/", item=name, values={"segments.1.text": "One"}).json()["errata"]
    assert correction["changes"][0]["new"] == "One"
