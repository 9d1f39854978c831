"""Everything that measures or rebuilds something. Each script has a make target."""
