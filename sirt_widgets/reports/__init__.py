"""The printable report, and tables as CSV and Excel files."""
