"""Facts and rules on several subjects, each subject spread over the year."""

from config.demo.sample import item, read
from fernery import Client

_DAYS = 355


def fill(client: Client) -> None:
    items = [
        item(text, days_ago=_DAYS - shift - place * _DAYS // len(texts), subject=subject, type=type)
        for name, type in (("facts", "semantic"), ("rules", "procedural"))
        for shift, (subject, texts) in enumerate(read(name).items())
        for place, text in enumerate(texts)
    ]
    client.call("memory_add_many", items=sorted(items, key=lambda each: each["at"]))
