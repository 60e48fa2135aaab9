import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("challenge", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="clip",
            name="item",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.item"),
        ),
        migrations.AddField(
            model_name="clip",
            name="marked_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="clip",
            name="response",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="challenge.response"
            ),
        ),
        migrations.AddField(
            model_name="clip",
            name="team",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.team"),
        ),
        migrations.AddField(
            model_name="assignment",
            name="clip",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="annotation.clip"
            ),
        ),
        migrations.AddField(
            model_name="exclusion",
            name="author",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="exclusion",
            name="challenge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="exclusions", to="challenge.challenge"
            ),
        ),
        migrations.AddField(
            model_name="exclusion",
            name="clip",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="exclusions",
                to="annotation.clip",
            ),
        ),
        migrations.AddField(
            model_name="exclusion",
            name="lifted_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="problemreport",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="problems", to="annotation.assignment"
            ),
        ),
        migrations.AddField(
            model_name="problemreport",
            name="resolved_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="challenge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="challenge.challenge"
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="raters",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="exclusion",
            name="rater",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="exclusions",
                to="annotation.rater",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="rater",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="assignments",
                to="annotation.rater",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="annotation.assignment"
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="author",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="clip",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="ratings", to="annotation.clip"
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="ratings", to="annotation.rater"
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="annotation.rater"
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="challenge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="studies", to="challenge.challenge"
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="chosen_raters",
            field=models.ManyToManyField(blank=True, related_name="chosen_for", to="annotation.rater"),
        ),
        migrations.AddField(
            model_name="seat",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="clip",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="annotation.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                fields=("challenge", "name", "language"), name="one_rater_by_name_and_language"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("challenge", "user"), name="one_rater_by_account"),
        ),
        migrations.AddConstraint(
            model_name="exclusion",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("clip__isnull", False), ("rater", None)),
                    models.Q(("clip", None), ("rater__isnull", False)),
                    _connector="OR",
                ),
                name="an_exclusion_is_of_a_rater_or_a_clip",
            ),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.UniqueConstraint(
                condition=models.Q(("purpose", "official")), fields=("challenge",), name="one_official_study"
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("study", "rater"), name="one_seat_by_rater"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("assignment", "dimension"), name="one_current_rating"
            ),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("label", ""), ("score__isnull", False)),
                    models.Q(("score", None), models.Q(("label", ""), _negated=True)),
                    _connector="OR",
                ),
                name="a_rating_is_a_score_or_a_label",
            ),
        ),
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(
                fields=["study", "language", "kind", "state", "team", "taken", "position", "extra_ratings"],
                name="clip_pool",
            ),
        ),
        migrations.AddConstraint(
            model_name="clip",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "real")), fields=("study", "response"), name="one_real_clip_by_response"
            ),
        ),
        migrations.AddConstraint(
            model_name="clip",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind", "repeat"), _negated=True), name="a_clip_is_no_repeat"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["study", "state", "source"], name="assignment_by_state"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["rater", "study", "state", "kind", "source", "clip"], name="assignment_by_rater"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["rater", "study", "handed_at"], name="assignment_by_time"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("rater", "clip", "kind"), name="one_assignment_by_rater_and_clip"
            ),
        ),
    ]
