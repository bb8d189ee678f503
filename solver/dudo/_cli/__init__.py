"""The `dudo` command: `main` dispatches to one module for each sub-command."""
