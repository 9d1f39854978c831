"""Label-preserving augmentations, one operation per file."""
