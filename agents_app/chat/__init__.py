"""Chat with an agent, below the socket. Every function blocks.

conversations   start, list, read and delete
turns           post a message; stop a reply
loop            `run_turn`, which writes the reply
shapes          what they answer with and emit, and how to follow a conversation
journal         `went_stale`, the hook for changes that no call of these emits
markdown        `render_markdown`

A `caller` is the one that a key or a sign-in gives: an agent's own, or its owner's with `manage`.
Chat narrows it to the agent itself.
"""
