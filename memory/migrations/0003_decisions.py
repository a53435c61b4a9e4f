import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import core.ids
import memory.models.index


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0002_storage"),
    ]

    operations = [
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uid",
                    models.CharField(
                        default=core.ids.new_id,
                        editable=False,
                        max_length=16,
                        unique=True,
                        verbose_name="id",
                    ),
                ),
                ("scenario", models.TextField()),
                ("choice", models.TextField()),
                ("reasoning", models.TextField(blank=True, null=True)),
                ("recorded_at", models.DateTimeField()),
                ("dismissed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "rewrite",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("pending", "Pending"),
                            ("done", "Done"),
                            ("rejected", "Rejected"),
                        ],
                        null=True,
                    ),
                ),
                (
                    "strategy",
                    models.TextField(
                        blank=True, help_text="Derived by a language model.", null=True
                    ),
                ),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "embedder",
                    models.TextField(blank=True, help_text="The model that made its vectors."),
                ),
                ("vector", models.BinaryField(null=True)),
                ("sketch", memory.models.index.BitsField(null=True)),
                ("strategy_vector", models.BinaryField(null=True)),
                ("strategy_sketch", memory.models.index.BitsField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="memory.collection",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        blank=True,
                        help_text="The precedent that was set aside for this choice.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replacements",
                        to="memory.decision",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="memory.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("held", models.BooleanField()),
                ("recorded_at", models.DateTimeField()),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcomes",
                        to="memory.decision",
                    ),
                ),
                (
                    "instead",
                    models.ForeignKey(
                        blank=True,
                        help_text="The decision that records what was chosen instead.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.decision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[("caused_by", "Caused"), ("influenced_by", "Influenced")]
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="causes",
                        to="memory.decision",
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="effects",
                        to="memory.decision",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("decision", "earlier", "kind"), name="cause_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("earlier__lt", models.F("decision"))),
                        name="cause_is_earlier",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Premise",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("relied_at", models.DateTimeField()),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        blank=True,
                        default=list,
                        help_text="Hashes of its names.",
                        size=None,
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="premises",
                        to="memory.decision",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        help_text="Empty once erased.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("decision", "memory"), name="premise_once")
                ],
            },
        ),
    ]
