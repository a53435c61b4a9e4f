"""The typed face of the tools: `options` is what they take, and `replies` what they answer."""
