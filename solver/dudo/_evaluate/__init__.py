"""The parts of `evaluate`: asking a policy, exact best responses, bounds under a budget, and the report."""
