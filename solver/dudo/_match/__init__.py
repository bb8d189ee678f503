"""The whole match: every table's round, and the chances of winning from there."""
