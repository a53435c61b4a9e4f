"""The server's commands, and the processes they start and look after."""
