from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"

    def ready(self) -> None:
        from core import hooks
        from operations import counting, workers
        from operations.use import noting, reading, recording

        workers.connect()
        hooks.tool_called.register(counting.count_tool_call)
        hooks.tool_called.register(noting.note_call)
        hooks.tokens_spent.register(counting.count_tokens)
        hooks.tokens_spent.register(noting.note_tokens)
        hooks.housekeeping.register(recording.measure_all)
        hooks.housekeeping.register(recording.drop_old_use)
        hooks.account_exporting.register(reading.export_use)
