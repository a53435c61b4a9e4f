"""Taking memories out, and bringing a bundle in. docs/bundles.md describes the format."""
