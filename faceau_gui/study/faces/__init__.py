"""Finding, following and measuring a track's face, and the cache of its features."""
