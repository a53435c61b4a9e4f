"""Skills: files that tell an agent how to do something."""
