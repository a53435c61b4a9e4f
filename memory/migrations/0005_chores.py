from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0004_past_copies")]

    operations = [
        migrations.RemoveConstraint(model_name="job", name="job_once"),
        migrations.RenameModel(old_name="Job", new_name="Chore"),
        migrations.AlterField(
            model_name="chore",
            name="space",
            field=models.ForeignKey(
                db_index=False, on_delete=models.CASCADE, related_name="chores", to="memory.space"
            ),
        ),
        migrations.AddConstraint(
            model_name="chore",
            constraint=models.UniqueConstraint(fields=("space", "kind"), name="chore_once"),
        ),
    ]
