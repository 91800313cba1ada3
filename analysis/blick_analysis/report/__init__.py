"""The report: findings in words, and the page that holds them."""
