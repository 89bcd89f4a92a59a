"""Compiling a user's method with Numba, so that it runs inside the loop. It holds no physics.

`capture` finds all that the method can reach, `rebuild` hands that to Numba, `proxies` stand in for
`self` and `bodies`, and `binding` joins them into a hook.
"""
