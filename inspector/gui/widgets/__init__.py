"""Building blocks for the panels and dialogs."""
