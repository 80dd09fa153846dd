"""Widgets for teaching. Python works out every state in advance, so their pages need no kernel."""
