"""`solve` and `optimize` beside their peers. See docs/learning.md and docs/combining.md."""
