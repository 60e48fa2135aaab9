import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotation.models.ratings


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("challenge", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Clip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=20)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("practice", "Practice"),
                            ("gold", "Gold"),
                            ("trap", "Trap"),
                            ("repeat", "Repeat"),
                        ],
                        default="real",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Active"), ("retired", "Retired"), ("excluded", "Excluded")],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("dimensions", models.JSONField(default=list)),
                ("position", models.FloatField(default=0)),
                ("extra_ratings", models.PositiveSmallIntegerField(default=0)),
                ("taken", models.PositiveIntegerField(default=0)),
                ("expected", models.JSONField(blank=True, default=dict)),
                ("feedback", models.TextField(blank=True)),
                (
                    "damage",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("stutter", "Stuttering and distorted"),
                            ("dropouts", "Broken up and muffled"),
                            ("scrambled", "Words shuffled"),
                        ],
                        max_length=10,
                    ),
                ),
                ("trap_answer", models.PositiveSmallIntegerField(blank=True, null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.item"
                    ),
                ),
                (
                    "marked_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "response",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="challenge.response"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.team"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("practice", "Practice"),
                            ("gold", "Gold"),
                            ("trap", "Trap"),
                            ("repeat", "Repeat"),
                        ],
                        default="real",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Handed out"),
                            ("done", "Rated"),
                            ("returned", "Returned to the pool"),
                            ("reported", "Problem reported"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("page", "Rating page"),
                            ("import", "Imported table"),
                            ("kit", "Blinded kit"),
                            ("simulation", "Simulation"),
                        ],
                        default="page",
                        max_length=10,
                    ),
                ),
                ("token", models.CharField(default=annotation.models.ratings.new_token, max_length=24, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("handed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("rated_at", models.DateTimeField(blank=True, null=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("listened_seconds", models.FloatField(blank=True, null=True)),
                ("spent_seconds", models.FloatField(blank=True, null=True)),
                (
                    "clip",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="annotation.clip"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProblemReport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "problem",
                    models.CharField(
                        choices=[
                            ("bad_audio", "The audio is silent, cut off or will not play"),
                            ("wrong_language", "The reply is in the wrong language"),
                            ("names_system", "The reply names its system or team"),
                            ("other", "Something else"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Waiting"), ("requeued", "Requeued"), ("excluded", "Excluded")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="problems", to="annotation.assignment"
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("language", models.CharField(max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Active"), ("paused", "Paused"), ("excluded", "Excluded")],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "education",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("secondary", "Secondary school"),
                            ("bachelor", "Bachelor's degree, or studying for one"),
                            ("postgraduate", "Master's degree or doctorate, or studying for one"),
                            ("undisclosed", "Prefer not to say"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "experience",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "This is my first listening test"),
                            ("some", "I have done a few listening tests"),
                            ("expert", "I work with speech or annotate it regularly"),
                            ("undisclosed", "Prefer not to say"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "proficiency",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("native", "Native speaker"),
                            ("fluent", "Fluent"),
                            ("learner", "Still learning it"),
                            ("undisclosed", "Prefer not to say"),
                        ],
                        max_length=20,
                    ),
                ),
                ("consented_at", models.DateTimeField(blank=True, null=True)),
                ("consented_to", models.TextField(blank=True)),
                ("headphone_failures", models.PositiveIntegerField(default=0)),
                ("headphones_passed_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="challenge.challenge"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="raters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lifted_reason", models.TextField(blank=True)),
                ("lifted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exclusions", to="challenge.challenge"
                    ),
                ),
                (
                    "clip",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="annotation.clip",
                    ),
                ),
                (
                    "lifted_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="annotation.rater",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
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
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "purpose",
                    models.CharField(
                        choices=[("official", "Official"), ("audit", "Judge audit")], default="official", max_length=10
                    ),
                ),
                ("dimensions", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Not yet open"),
                            ("open", "Open for rating"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "ratings_per_clip",
                    models.PositiveSmallIntegerField(
                        blank=True, default=3, null=True, validators=[django.core.validators.MinValueValidator(1)]
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MinValueValidator(1)]
                    ),
                ),
                ("level_loudness", models.BooleanField(default=True)),
                ("refuse_hasty_ratings", models.BooleanField(default=True)),
                ("ask_consent", models.BooleanField(default=True)),
                ("ask_profile", models.BooleanField(default=True)),
                ("show_instructions", models.BooleanField(default=True)),
                ("check_headphones", models.BooleanField(default=True)),
                ("offer_practice", models.BooleanField(default=True)),
                ("consent_text", models.JSONField(blank=True, default=dict)),
                ("instructions", models.JSONField(blank=True, default=dict)),
                (
                    "gold_percent",
                    models.PositiveSmallIntegerField(
                        default=4, validators=[django.core.validators.MaxValueValidator(25)]
                    ),
                ),
                (
                    "trap_percent",
                    models.PositiveSmallIntegerField(
                        default=2, validators=[django.core.validators.MaxValueValidator(25)]
                    ),
                ),
                (
                    "repeat_percent",
                    models.PositiveSmallIntegerField(
                        default=4, validators=[django.core.validators.MaxValueValidator(25)]
                    ),
                ),
                ("break_minutes", models.PositiveSmallIntegerField(default=45)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="studies", to="challenge.challenge"
                    ),
                ),
                ("chosen_raters", models.ManyToManyField(blank=True, related_name="chosen_for", to="annotation.rater")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("briefed_at", models.DateTimeField(blank=True, null=True)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_rated_at", models.DateTimeField(blank=True, null=True)),
                ("share", models.PositiveIntegerField(default=0)),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="annotation.rater"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("practice", "Practice"),
                            ("gold", "Gold"),
                            ("trap", "Trap"),
                            ("repeat", "Repeat"),
                        ],
                        default="real",
                        max_length=10,
                    ),
                ),
                ("dimension", models.CharField(max_length=100)),
                ("score", models.FloatField(blank=True, null=True)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("current", models.BooleanField(default=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("page", "Rating page"),
                            ("import", "Imported table"),
                            ("kit", "Blinded kit"),
                            ("simulation", "Simulation"),
                        ],
                        default="page",
                        max_length=10,
                    ),
                ),
                ("rated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.CharField(blank=True, max_length=300)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="annotation.assignment"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "clip",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="ratings", to="annotation.clip"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="ratings", to="annotation.rater"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="annotation.study",
                    ),
                ),
            ],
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
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(
                fields=[
                    "study",
                    "kind",
                    "dimension",
                    "rated_at",
                    "current",
                    "rater",
                    "clip",
                    "score",
                    "label",
                    "source",
                ],
                name="rating_by_study",
            ),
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
                fields=[
                    "rater",
                    "study",
                    "state",
                    "kind",
                    "source",
                    "clip",
                    "rated_at",
                    "spent_seconds",
                    "listened_seconds",
                ],
                name="assignment_by_rater",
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
