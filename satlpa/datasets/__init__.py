"""Making a data set of formula files: their labels, and a split that leaks nothing."""
