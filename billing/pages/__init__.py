"""The billing pages, and the address that Stripe calls."""
