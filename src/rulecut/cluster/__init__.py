"""Every way to get clusters: the space, fitting, editing and explaining."""
