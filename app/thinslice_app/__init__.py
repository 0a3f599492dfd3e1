"""The thinslice service and command line."""
