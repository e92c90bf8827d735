"""The two ways to run jobs: threads in the web process, or Celery."""
