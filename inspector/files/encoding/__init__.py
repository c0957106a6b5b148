"""What the values in a set's files mean: masks, labels, probabilities or logits."""
