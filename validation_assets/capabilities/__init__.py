"""One folder a capability. They are peers: none imports another."""
