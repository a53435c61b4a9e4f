"""How much each account uses, day by day."""
