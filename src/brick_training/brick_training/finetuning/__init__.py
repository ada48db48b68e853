"""Few-shot fine-tuning: a few real photos, mixed with renders so that other scenes get no worse."""
