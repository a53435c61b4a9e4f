"""Events: the islanders' conversations, each in its thread."""

from datetime import timedelta

from config.demo.sample import TAG, ago, read
from fernery import Client

_BETWEEN_MESSAGES = timedelta(minutes=25)


def fill(client: Client) -> None:
    for talk in read("conversations"):
        start = ago(talk["days_ago"])
        messages = [
            {
                "author": author,
                "content": text,
                "at": start + place * _BETWEEN_MESSAGES,
                "external_id": f"{talk['thread']}/{place}",
            }
            for place, message in enumerate(talk["messages"])
            for author, text in message.items()
        ]
        client.call("memory_add_conversation", thread=talk["thread"], messages=messages, tags=[TAG])
