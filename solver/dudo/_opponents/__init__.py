"""Those who can sit at the table: styles of people, baselines and users' bots."""
