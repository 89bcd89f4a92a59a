"""The `Joints` system, which turns links into constraint rows. Each kind of joint has one file."""
