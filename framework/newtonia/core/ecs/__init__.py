"""The entities and components of the entity-component-system (ECS) pattern, and their storage."""
