"""The camera, motion and detector nodes."""
