"""Methods that find communities in the similarity network."""
