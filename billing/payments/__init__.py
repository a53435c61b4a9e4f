"""Everything that calls Stripe. It is imported only when Stripe is configured."""
