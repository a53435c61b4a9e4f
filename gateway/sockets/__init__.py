"""WebSockets: who may open one, and the consumers behind /ws/."""
