"""Making episodes, facts, profiles, groups and summaries of what is stored. Originals stay."""
