"""The bytes that memories carry: where they are kept, and how they are served."""
