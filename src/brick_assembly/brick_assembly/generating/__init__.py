"""Made-up models and their booklets."""
