from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_sign_up_invitation")]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="rotated_at",
            field=models.DateTimeField(
                editable=False, help_text="When another key was made to replace it.", null=True
            ),
        ),
    ]
