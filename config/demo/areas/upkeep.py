"""A run that organises and consolidates everything before it."""

from config.demo.sample import finish
from fernery import Client


def fill(client: Client) -> None:
    finish(client, client.call("memory_maintain", wait=0))
