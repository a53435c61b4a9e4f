"""Plans, the free plan's ceiling, and Stripe."""
