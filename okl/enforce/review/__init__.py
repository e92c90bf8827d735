"""The rules for reviews, and the server's review of a pull request."""
