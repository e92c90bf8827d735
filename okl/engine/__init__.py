"""Values in, values out. No database, web framework or queue."""
