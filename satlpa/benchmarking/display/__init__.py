"""Tables and plots that escape user-supplied text."""
