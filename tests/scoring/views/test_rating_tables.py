from django.urls import reverse

from annotation.domain.ratings import NewRating, record_ratings
from annotation.domain.studies import create_audit_study
from challenge.models import Response
from tests.fixtures.scored import score_everything


def test_an_audits_ratings_of_a_reply_stand_in_a_table_of_their_own(track1, member, client_of):
    reply = Response.objects.filter(item__task="task3", item__language="en", team__name="Aurora").first()
    audit = create_audit_study(score_everything(track1), "Audit", ["task3_d1"], [reply], 1)
    record_ratings(audit, [NewRating(track1.raters.get(name="Rosa Thorn"), audit.clips.get(), {"task3_d1": 2})])

    page = client_of(member(track1)).get(reverse("response-evidence", args=[track1.slug, reply.pk]))
    tables = [(titles, [scores for _, scores in rows]) for titles, rows in page.context["rating_tables"]]
    assert tables == [
        (["Emotional appropriateness", "Naturalness"], [[3, 3], [4, 4], [5, 5]]),
        (["Text empathy"], [[2]]),
    ]
