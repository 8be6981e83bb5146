"""What cms holds true about a project, and how firmly."""
