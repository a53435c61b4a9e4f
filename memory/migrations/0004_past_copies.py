from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_decisions"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("status", "current"), _negated=True),
                fields=["collection", "fingerprint"],
                name="memory_past_copies",
            ),
        ),
    ]
