"""The best move at any legal history, with the reasons for it."""
