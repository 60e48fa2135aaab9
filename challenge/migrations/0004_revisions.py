from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("challenge", "0003_hand_ins"),
    ]

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("team", "Team"),
                            ("challenge", "Challenge"),
                            ("site", "Site"),
                            ("triggers", "Triggers"),
                        ],
                        max_length=16,
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("token", models.UUIDField()),
            ],
            options={
                "indexes": [models.Index(fields=["scope", "key"], name="revision_by_scope")],
            },
        ),
    ]
