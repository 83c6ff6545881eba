"""Mixed models of a region’s measures, and of outcomes that attention may predict."""
