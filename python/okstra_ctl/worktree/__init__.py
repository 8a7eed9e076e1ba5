"""Everything that okstra does with git."""
