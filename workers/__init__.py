"""The huey consumer and its watchers. Shipped as `axiowl.workers`."""
