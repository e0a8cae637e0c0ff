"""Ways to join what facts say of an entity with what its text says."""
