"""The two small networks of the `fast` preset."""
