from django.db import migrations

import challenge.encryption


class Migration(migrations.Migration):
    dependencies = [("judging", "0003_encrypted_keys")]

    operations = [
        migrations.AlterField(
            model_name="transcriberchoice",
            name="key",
            field=challenge.encryption.SecretField(blank=True, max_length=500),
        ),
        challenge.encryption.encrypt_stored("judging.TranscriberChoice", "key"),
    ]
