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
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("signature", models.CharField(max_length=400)),
                ("note", models.TextField(blank=True)),
                ("unscored", models.PositiveIntegerField(default=0)),
                ("accepted_because", models.TextField(blank=True)),
                ("archive", models.FileField(max_length=200, upload_to="")),
                ("protocol_source", models.TextField()),
                ("results", models.TextField()),
                ("fingerprint", models.JSONField()),
                (
                    "audience",
                    models.CharField(
                        choices=[
                            ("organizers", "Organizers only"),
                            ("teams", "Each team sees its own scores"),
                            ("public", "Public"),
                        ],
                        default="organizers",
                        max_length=16,
                        verbose_name="Who may see it",
                    ),
                ),
                (
                    "offers_archive",
                    models.BooleanField(default=False, verbose_name="Let the public download the archive"),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="challenge.challenge"
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("team_name", models.CharField(max_length=200)),
                ("items", models.JSONField()),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feedback", to="challenge.team"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feedback", to="scoring.release"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("challenge", "number"), name="one_release_per_number"),
        ),
        migrations.AddConstraint(
            model_name="feedback",
            constraint=models.UniqueConstraint(fields=("release", "team"), name="one_feedback_per_team"),
        ),
    ]
