"""The sweep operator."""
