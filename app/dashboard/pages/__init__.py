"""One module for each part of the dashboard. router.py lists them."""
