from django.db import migrations

import challenge.storage.encryption


class Migration(migrations.Migration):
    dependencies = [("judging", "0003_encrypted_keys")]

    operations = [
        migrations.AlterField(
            model_name="transcriberchoice",
            name="key",
            field=challenge.storage.encryption.SecretField(blank=True, max_length=500),
        ),
        challenge.storage.encryption.encrypt_stored("judging.TranscriberChoice", "key"),
    ]
