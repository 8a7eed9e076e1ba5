"""The report record: its shape, its assembly and its views."""
