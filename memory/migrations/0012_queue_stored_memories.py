from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memory", "0011_topic_summaries")]

    operations = [
        migrations.RunSQL(
            """
            INSERT INTO memory_pending (memory_id, collection_id)
            SELECT id, collection_id FROM memory_memory ORDER BY id
            """,
            migrations.RunSQL.noop,
        )
    ]
