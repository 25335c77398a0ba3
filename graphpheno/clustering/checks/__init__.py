"""Are the clusters stable, and is there anything to cluster?"""
