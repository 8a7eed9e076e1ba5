"""Plans that span projects. A manager reads its projects and never changes their tasks."""
