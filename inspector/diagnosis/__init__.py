"""Why a score is low: a prediction's failures, and places where the label looks wrong."""
