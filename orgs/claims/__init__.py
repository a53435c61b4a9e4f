"""Questions, the claims that answer them, verification and disagreement."""
