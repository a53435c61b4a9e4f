"""A first version of a skill, from a document, a topic or a recording, for a person to edit."""
