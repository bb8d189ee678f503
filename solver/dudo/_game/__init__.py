"""The game itself: rules, bids, hands, payoffs and their text forms. Nothing here solves anything."""
