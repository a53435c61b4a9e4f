from typing import Any

from django.core.management.base import BaseCommand

from gateway.reference import tool_reference


class Command(BaseCommand):
    help = "Print the tool reference that docs/tools.md holds."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(tool_reference(), ending="")
