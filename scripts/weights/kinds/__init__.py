"""The kinds of formula in the training mix. Each function draws its own sizes and encoding."""
