"""dj-stripe, for the tests of a module, though the settings leave it out."""

import pytest
from django.apps import AppConfig, apps
from django.db import connection
from django.test import override_settings

from tests.fakes.stripe import KEY


@pytest.fixture(scope="module")
def djstripe(django_db_setup, django_db_blocker):
    """Its tables are made from its models: its migrations would take minutes."""

    def drop_tables():
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                if table.startswith("djstripe_"):
                    cursor.execute(f'DROP TABLE "{table}" CASCADE')

    drop_tables()
    # Not by changing INSTALLED_APPS, which would make every other app get ready a second time.
    config = apps.app_configs["djstripe"] = AppConfig.create("djstripe")
    config.apps = apps
    try:
        with override_settings(STRIPE_SECRET_KEY=KEY):
            config.import_models()
            config.ready()
            apps.clear_cache()
            with django_db_blocker.unblock(), connection.schema_editor() as editor:
                for model in config.get_models():
                    if model._meta.managed and not model._meta.proxy:
                        editor.create_model(model)
            yield
    finally:
        del apps.app_configs["djstripe"]
        apps.clear_cache()
        drop_tables()
