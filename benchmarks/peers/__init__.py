"""Each job of the numerics, and the way from files to a graph, beside the best other tools."""
