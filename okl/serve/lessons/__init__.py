"""All that is known of one lesson."""
