"""The `Joints` system: rods, ropes and pivots.

Each constraint is an error c(positions) that must stay zero. With J its gradient, a tension λ
pulls with the force −Jᵀλ, which changes c̈ by −Aλ, where A = J M⁻¹ Jᵀ. So one equation,

    A λ = b,

gives the forces if b is the c̈ that the other forces cause, the impulses if b is ċ, and the
shifts that restore the lengths if b is c.
"""
