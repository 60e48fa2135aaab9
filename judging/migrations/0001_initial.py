import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("challenge", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Judge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="Name")),
                (
                    "kind",
                    models.CharField(
                        choices=[("endpoint", "Endpoint"), ("imported", "Imported"), ("simulated", "Simulated")],
                        default="endpoint",
                        max_length=16,
                    ),
                ),
                ("from_environment", models.BooleanField(default=False)),
                ("url", models.CharField(blank=True, max_length=500, verbose_name="Address")),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="Model")),
                ("key", models.CharField(blank=True, max_length=2000, verbose_name="Key")),
                ("takes_audio", models.BooleanField(default=False, verbose_name="It takes audio")),
                ("temperature", models.FloatField(default=0, verbose_name="Temperature")),
                ("max_tokens", models.PositiveIntegerField(default=4096, verbose_name="Most tokens in a reply")),
                ("parameters", models.JSONField(blank=True, default=dict, verbose_name="Other parameters")),
                ("concurrency", models.PositiveSmallIntegerField(default=8, verbose_name="Requests at once")),
                ("timeout", models.PositiveSmallIntegerField(default=180, verbose_name="Time-out in seconds")),
                ("tries", models.PositiveSmallIntegerField(default=6, verbose_name="Tries for each verdict")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SpeechAnalysis",
            fields=[
                ("key", models.CharField(max_length=400, primary_key=True, serialize=False)),
                ("rows", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="TranscriberChoice",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("model", models.CharField(max_length=200)),
                ("url", models.CharField(blank=True, max_length=500)),
                ("key", models.CharField(blank=True, max_length=500)),
            ],
            options={
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_transcriber_choice")],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("setup", models.CharField(max_length=64)),
                ("outcomes", models.JSONField(default=list)),
                ("error", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="challenge.job",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trials", to="judging.judge"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Appointment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("official_tasks", models.JSONField(default=list)),
                ("compared", models.BooleanField(default=False)),
                ("repeats", models.PositiveSmallIntegerField(default=1)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="appointments",
                        to="challenge.challenge",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="appointments", to="judging.judge"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("challenge", "judge"), name="one_appointment_per_judge")
                ],
            },
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scorer", models.CharField(max_length=64)),
                ("values", models.JSONField()),
                ("signature", models.CharField(max_length=200)),
                ("transcriber", models.CharField(blank=True, max_length=300)),
                ("lacks_words", models.BooleanField(default=False)),
                ("current", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "response",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="challenge.response",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("current", True)),
                        fields=("response", "scorer"),
                        name="one_current_measurement",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("judge", "Judge"),
                            ("import", "Imported"),
                            ("simulation", "Simulated"),
                            ("overruling", "Overruled by an organizer"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("scored", "Scored"), ("unscored", "Unscored"), ("skipped", "No verdict needed")],
                        default="scored",
                        max_length=16,
                    ),
                ),
                ("repeat", models.PositiveSmallIntegerField(default=0)),
                ("scores", models.JSONField(default=dict)),
                ("rubric", models.CharField(blank=True, max_length=64)),
                ("cache_key", models.CharField(blank=True, db_index=True, max_length=64)),
                ("cached", models.BooleanField(default=False)),
                ("reply_length", models.PositiveIntegerField(blank=True, null=True)),
                ("prompt_tokens", models.PositiveIntegerField(default=0)),
                ("completion_tokens", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("settings", models.JSONField(default=dict)),
                ("problem", models.JSONField(blank=True, null=True)),
                ("reasons", models.JSONField(default=dict)),
                ("comment", models.TextField(blank=True)),
                ("reply", models.TextField(blank=True)),
                ("prompt", models.TextField(blank=True)),
                ("raw_reply", models.TextField(blank=True)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="verdicts",
                        to="challenge.job",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="judging.judge",
                    ),
                ),
                (
                    "response",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="verdicts", to="challenge.response"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "unscored"), _negated=True),
                        fields=("job",),
                        name="one_verdict_per_job",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("judge", None), ("source", "overruling"), models.Q(("comment", ""), _negated=True)
                            ),
                            models.Q(models.Q(("source", "overruling"), _negated=True), ("judge__isnull", False)),
                            _connector="OR",
                        ),
                        name="verdicts_have_a_judge_or_a_reason",
                    ),
                ],
            },
        ),
    ]
