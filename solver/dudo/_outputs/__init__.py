"""Results as files that people and other programs read: CSV, JSON, tables and plots."""
