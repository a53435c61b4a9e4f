"""Drawing the Graphviz source that a memory holds."""
