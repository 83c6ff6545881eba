"""The order of gaze: scanpaths, scarves, transitions, and how alike sequences are."""
