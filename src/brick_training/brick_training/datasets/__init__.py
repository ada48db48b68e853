"""Data sets: COCO files, and the seeded shards that renderers write."""
