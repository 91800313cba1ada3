"""What is estimated and tested in people's choices."""
