"""Recall: candidates from Postgres, ranked by `memory.ranking`."""
