from django.contrib.postgres.operations import CreateExtension
from django.db import migrations

# Word signs do not compress, and fetching them out of line would cost a second look-up a passage.
INLINE_SIGNS = """
ALTER TABLE memory_encoding
    ALTER signs SET STORAGE EXTERNAL, ALTER vector SET STORAGE EXTERNAL,
    SET (toast_tuple_target = 8160)
"""
# Index-only scans visit the heap for pages written since the last vacuum, so vacuum these early.
EARLY_VACUUM = """
ALTER TABLE {table} SET (
    autovacuum_vacuum_insert_scale_factor = 0.01, autovacuum_vacuum_scale_factor = 0.02
)
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]

    operations = [
        CreateExtension("vector"),
        migrations.RunSQL(INLINE_SIGNS, migrations.RunSQL.noop),
        migrations.RunSQL(EARLY_VACUUM.format(table="memory_posting"), migrations.RunSQL.noop),
        migrations.RunSQL(EARLY_VACUUM.format(table="memory_sketch"), migrations.RunSQL.noop),
    ]
