"""Running a user's method inside the compiled loop. It holds no physics.

`capture` finds all that the method can reach, `rebuild` hands that to Numba, `mirrors` stand in for
`self` and `bodies`, and `binding` joins them into a hook.
"""
