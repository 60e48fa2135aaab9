import django.core.validators
import django.utils.timezone
from django.db import migrations, models

import annotation.models.ratings


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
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
            ],
        ),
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
            ],
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lifted_reason", models.TextField(blank=True)),
                ("lifted_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "ordering": ["id"],
            },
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
            ],
            options={
                "ordering": ["id"],
            },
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
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("briefed_at", models.DateTimeField(blank=True, null=True)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_rated_at", models.DateTimeField(blank=True, null=True)),
                ("share", models.PositiveIntegerField(default=0)),
            ],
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
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
