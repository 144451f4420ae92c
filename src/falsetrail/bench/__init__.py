"""The researcher's benchmark: a grid of attacks and defences, run into a store and scored."""
