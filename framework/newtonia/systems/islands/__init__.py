"""A step with contacts or joints: split the world into islands, and advance each by its own method.

An island is the bodies that joints connect, or that can reach each other within the step.

1. Balls in a uniform field fly exact parabolas from impact to impact.
2. Any other island goes to the direct solver, if it is small and within its budget of work.
3. If not, it is approximated: balls in flight by parabolas, and anything else by sub-steps.
"""
