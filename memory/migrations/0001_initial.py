import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.ids
import memory.models.index


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Collection",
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
                ("name", models.CharField(max_length=255)),
                ("description", models.TextField(blank=True, db_default="")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "memory_count",
                    models.PositiveIntegerField(
                        db_default=0, editable=False, help_text="Stored memories of any status."
                    ),
                ),
                ("passage_count", models.PositiveIntegerField(db_default=0, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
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
                        default=core.ids.new_id, editable=False, max_length=16, verbose_name="id"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "type",
                    models.TextField(
                        choices=[
                            ("semantic", "Fact"),
                            ("episodic", "Event"),
                            ("procedural", "Rule"),
                        ],
                        default="semantic",
                    ),
                ),
                ("kind", models.TextField(blank=True, null=True)),
                ("title", models.TextField(blank=True, null=True)),
                ("author", models.TextField(blank=True, null=True)),
                ("thread", models.TextField(blank=True, null=True)),
                ("source", models.TextField(blank=True, null=True)),
                ("page", models.IntegerField(blank=True, null=True)),
                ("url", models.TextField(blank=True, null=True)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                (
                    "entities",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("external_id", models.TextField(blank=True, null=True)),
                ("key", models.TextField(blank=True, null=True)),
                (
                    "evidence",
                    models.TextField(
                        choices=[
                            ("direct", "Direct"),
                            ("inferred", "Inferred"),
                            ("manual", "Manual"),
                            ("system", "System"),
                        ],
                        default="direct",
                    ),
                ),
                ("evidence_count", models.PositiveIntegerField(default=1)),
                ("pinned", models.BooleanField(default=False)),
                ("importance", models.FloatField(blank=True, null=True)),
                ("verified_at", models.DateTimeField(blank=True, null=True)),
                ("helpful", models.PositiveIntegerField(default=0)),
                ("unhelpful", models.PositiveIntegerField(default=0)),
                ("at", models.DateTimeField(help_text="When it was said.")),
                ("valid_from", models.DateTimeField()),
                (
                    "valid_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="The stated end, or its successor's start if earlier.",
                        null=True,
                    ),
                ),
                (
                    "stated_until",
                    models.DateTimeField(
                        blank=True, help_text="The end that its writer gave.", null=True
                    ),
                ),
                (
                    "restated",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DateTimeField(),
                        blank=True,
                        default=list,
                        help_text="Later times at which it was said to hold.",
                        size=None,
                    ),
                ),
                ("recorded_at", models.DateTimeField()),
                (
                    "revised_at",
                    models.DateTimeField(help_text="Since when the row has been as it is now."),
                ),
                (
                    "corrected_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When it was found never to have been true.",
                        null=True,
                    ),
                ),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                        ],
                        default="current",
                    ),
                ),
                (
                    "hidden",
                    models.TextField(
                        blank=True,
                        choices=[("dismissed", "Dismissed"), ("archived", "Archived")],
                        null=True,
                    ),
                ),
                (
                    "dismissed_text",
                    models.UUIDField(
                        help_text="While it is dismissed, a hash by which its text is known again.",
                        null=True,
                    ),
                ),
                (
                    "contested",
                    models.BooleanField(default=False, help_text="Whether it has had a conflict."),
                ),
                (
                    "succession",
                    models.TextField(blank=True, help_text="Why it was superseded.", null=True),
                ),
                (
                    "lineage",
                    models.CharField(help_text="Shared by all its versions.", max_length=16),
                ),
                ("fingerprint", models.UUIDField(help_text="Equal for duplicates.")),
                (
                    "external_key",
                    models.UUIDField(help_text="Stands for source and external id.", null=True),
                ),
                (
                    "slot",
                    models.BigIntegerField(
                        help_text="Neighbours in a thread differ by one.", null=True
                    ),
                ),
                ("position", models.IntegerField(default=0, help_text="Its place in its thread.")),
                ("words", models.IntegerField(default=0)),
                ("passages", models.IntegerField(default=1)),
                (
                    "new_terms",
                    models.SmallIntegerField(
                        default=0, help_text="Stems new to the space on arrival."
                    ),
                ),
                (
                    "names",
                    models.SmallIntegerField(
                        default=0, help_text="Its entities, less those it addresses."
                    ),
                ),
                (
                    "asking",
                    models.FloatField(
                        default=0, help_text="The share of its text that is questions."
                    ),
                ),
                ("tells_time", models.BooleanField(default=False)),
                (
                    "about_from",
                    models.DateTimeField(
                        help_text="The period that its text speaks of.", null=True
                    ),
                ),
                ("about_until", models.DateTimeField(null=True)),
                ("analyser", models.PositiveSmallIntegerField(default=0)),
                (
                    "card",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Func(
                            output_field=models.BinaryField(),
                            template="int8send(id) || int8send(coalesce(slot, '-9223372036854775808'::int8)) || int4send(position) || int4send(words) || int4send(passages) || int2send(new_terms) || int2send(names) || float4send(asking::float4) || int2send((tells_time)::int4::int2) || int2send((type = 'episodic' AND slot IS NOT NULL)::int4::int2) || int4send(coalesce((at AT TIME ZONE 'UTC')::date - date '2000-01-01', -1073741824)) || int4send(coalesce((about_from AT TIME ZONE 'UTC')::date - date '2000-01-01', -1073741824)) || int4send(coalesce((about_until AT TIME ZONE 'UTC')::date - date '2000-01-01', -1073741824)) || int4send(coalesce((valid_from AT TIME ZONE 'UTC')::date - date '2000-01-01', -1073741824)) || float8send(coalesce(extract(epoch FROM valid_until AT TIME ZONE 'UTC')::float8, 'inf')) || int2send((type = 'episodic')::int4::int2) || int2send((pinned)::int4::int2) || int2send((contested)::int4::int2) || int2send((evidence = 'inferred')::int4::int2) || float4send(coalesce(importance - 0.5, 0)::float4) || float4send(((helpful - unhelpful) / (helpful + unhelpful + 2.0))::float4)",
                        ),
                        output_field=models.BinaryField(),
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="memory.collection",
                    ),
                ),
                (
                    "successor",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="predecessors",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Space",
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
                ("name", models.CharField(blank=True, max_length=255)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "keep_corrected_days",
                    models.PositiveIntegerField(
                        blank=True,
                        default=14,
                        help_text="How long a text that was corrected is kept. Empty keeps it for good.",
                        null=True,
                    ),
                ),
                (
                    "keep_history_days",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="How long a fact is kept once it has stopped being true. Empty keeps it for good.",
                        null=True,
                    ),
                ),
                (
                    "embedder",
                    models.TextField(
                        blank=True,
                        editable=False,
                        help_text="The model that the vectors were last completed with.",
                    ),
                ),
                (
                    "analyser",
                    models.PositiveSmallIntegerField(
                        default=0,
                        editable=False,
                        help_text="The version of text analysis that the index was last completed with.",
                    ),
                ),
                (
                    "tuned_passages",
                    models.PositiveIntegerField(
                        default=0,
                        editable=False,
                        help_text="Its size when its statistics were last refreshed.",
                    ),
                ),
                (
                    "graph_tag",
                    models.IntegerField(
                        editable=False,
                        help_text="The embedder that the space's HNSW index covers.",
                        null=True,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("start", models.IntegerField()),
                ("stop", models.IntegerField()),
                (
                    "terms",
                    models.BinaryField(
                        help_text="The hash of each distinct stem, and its BM25 weight."
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rejection",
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
                ("purpose", models.TextField()),
                (
                    "subject",
                    models.CharField(
                        db_index=True, help_text="The id of what it was written for.", max_length=16
                    ),
                ),
                ("text", models.TextField()),
                (
                    "invented",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        help_text="What it has that its inputs have not.",
                        size=None,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejections",
                        to="memory.collection",
                    ),
                ),
                (
                    "inputs",
                    models.ManyToManyField(blank=True, related_name="+", to="memory.memory"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("known_from", models.DateTimeField()),
                ("known_until", models.DateTimeField()),
                ("reason", models.TextField(help_text="What ended this state.")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("current", "Current"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                        ]
                    ),
                ),
                ("valid_from", models.DateTimeField()),
                ("valid_until", models.DateTimeField(null=True)),
                (
                    "fields",
                    models.JSONField(
                        help_text="The earlier values of the other fields that changed."
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memories",
                to="memory.space",
            ),
        ),
        migrations.CreateModel(
            name="Job",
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
                        choices=[
                            ("index", "Index what lacks vectors or current terms"),
                            ("tune", "Refresh statistics and the HNSW index"),
                            ("judge", "Ask the language model about open conflicts"),
                            ("rewrite", "Ask the language model for decisions' strategies"),
                        ]
                    ),
                ),
                (
                    "requests",
                    models.PositiveIntegerField(
                        default=1,
                        help_text="Raised by each request, so that one made during a run is not lost.",
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="memory.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrequentTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("share", models.FloatField()),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conflict",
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
                ("why", models.TextField(help_text="A fixed phrase: it never quotes the facts.")),
                ("raised_at", models.DateTimeField()),
                (
                    "kept",
                    models.TextField(
                        blank=True,
                        choices=[("earlier", "Earlier"), ("later", "Later"), ("both", "Both")],
                        null=True,
                    ),
                ),
                (
                    "settled_by",
                    models.TextField(
                        blank=True,
                        choices=[("rule", "Rule"), ("model", "Model"), ("caller", "Caller")],
                        null=True,
                    ),
                ),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                (
                    "judged_at",
                    models.DateTimeField(
                        blank=True, help_text="When the language model was asked.", null=True
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "later",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conflicts",
                        to="memory.space",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="collection",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="collections",
                to="memory.space",
            ),
        ),
        migrations.CreateModel(
            name="Speaker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("word", models.TextField()),
                ("author", models.TextField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.collection",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Encoding",
            fields=[
                (
                    "passage",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memory.passage",
                    ),
                ),
                (
                    "tag",
                    models.IntegerField(help_text="Stands for the embedder and its dimension."),
                ),
                ("vector", models.BinaryField()),
                ("signs", models.BinaryField()),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClaimKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField(help_text="A hash that takes in the collection.")),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["key", "memory"], name="claim_by_key")],
            },
        ),
        migrations.CreateModel(
            name="Sketch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "tag",
                    models.IntegerField(help_text="Stands for the embedder and its dimension."),
                ),
                ("bits", memory.models.index.BitsField()),
                (
                    "collection",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.collection",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.passage",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.space",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "sketches",
                "indexes": [
                    models.Index(
                        fields=["space", "tag", "collection"],
                        include=("passage", "bits"),
                        name="sketch_by_space",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.BigIntegerField()),
                (
                    "weight",
                    models.SmallIntegerField(
                        help_text="BM25's term-frequency factor, in thousandths."
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.collection",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.passage",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.space",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["space", "term", "weight", "passage"],
                        include=("collection",),
                        name="posting_by_term",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "at", "id"], name="memory_by_time"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["lineage"], name="memory_by_lineage"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("successor__isnull", False)),
                fields=["successor"],
                name="memory_by_successor",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("slot__isnull", False)), fields=["slot"], name="memory_by_slot"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("key__isnull", False)),
                fields=["collection", "key"],
                name="memory_by_key",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("about_from__isnull", False)),
                fields=["space", "about_from"],
                name="memory_by_period",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("dismissed_text__isnull", False)),
                fields=["collection", "dismissed_text"],
                name="memory_by_dismissed_text",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("valid_until__isnull", False)),
                fields=["space", "valid_until"],
                name="memory_by_end",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("corrected_at__isnull", False)),
                fields=["space", "corrected_at"],
                name="memory_by_correction",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=django.contrib.postgres.indexes.GinIndex(fields=["tags"], name="memory_by_tag"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("uid",), name="memory_uid"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "current")),
                fields=("collection", "fingerprint"),
                name="memory_one_copy",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key__isnull", False), ("status", "current")),
                fields=("collection", "key"),
                name="memory_one_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_key__isnull", False), ("status", "current")),
                fields=("collection", "external_key"),
                name="memory_one_per_external_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(("valid_until__gte", models.F("valid_from"))),
                name="memory_ends_after_start",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("space", "kind"), name="job_once"),
        ),
        migrations.AddConstraint(
            model_name="frequentterm",
            constraint=models.UniqueConstraint(fields=("space", "term"), name="frequent_term_once"),
        ),
        migrations.AddConstraint(
            model_name="conflict",
            constraint=models.UniqueConstraint(fields=("earlier", "later"), name="conflict_once"),
        ),
        migrations.AddConstraint(
            model_name="conflict",
            constraint=models.CheckConstraint(
                condition=models.Q(("earlier", models.F("later")), _negated=True),
                name="conflict_of_two",
            ),
        ),
        migrations.AddConstraint(
            model_name="collection",
            constraint=models.UniqueConstraint(fields=("space", "name"), name="collection_name"),
        ),
        migrations.AddConstraint(
            model_name="speaker",
            constraint=models.UniqueConstraint(
                fields=("space", "word", "collection", "author"), name="speaker_once"
            ),
        ),
    ]
