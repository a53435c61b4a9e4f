import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="A digest of the Idempotency-Key.", max_length=64),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="A digest of the request.", max_length=64),
                ),
                (
                    "sealed",
                    models.BinaryField(
                        help_text="The encrypted reply; empty once a memory that it names is erased.",
                        null=True,
                    ),
                ),
                (
                    "mentions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=16),
                        help_text="The ids in the reply.",
                        size=None,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="accounts.apikey",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stored replies",
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["mentions"], name="stored_reply_mentions"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("key", "name"), name="one_stored_reply")
                ],
            },
        ),
    ]
