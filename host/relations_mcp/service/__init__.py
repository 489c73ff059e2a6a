"""What the fronts call: the household, the order of one call, the operations and the one commit."""
