"""What an operator watches: status, metrics, logs and alerts."""
