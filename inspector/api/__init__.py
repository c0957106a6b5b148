"""The public functions. `inspector` imports each on first use."""
