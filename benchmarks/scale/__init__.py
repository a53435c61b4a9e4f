"""A million memories in one space, and a thousand tenants beside it."""
