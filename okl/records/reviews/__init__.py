"""Pull requests and their comments, as facts that do not depend on the order of arrival."""
