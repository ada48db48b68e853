"""Models as LDraw, JSON, glTF and part lists."""
