"""What is open and shown, its edits and its review, with no Qt."""
