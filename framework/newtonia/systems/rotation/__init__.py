"""The `RigidRotation` system, and one short file for each way of turning a body."""
