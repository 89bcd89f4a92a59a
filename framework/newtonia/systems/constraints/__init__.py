"""The solvers for whatever restricts motion. They know rows, and no shape or kind of joint.

Each row is an error c(positions) with the gradient J. Its multiplier λ pushes with Jᵀλ, and so

    w = J M⁻¹ Jᵀ λ + b

gives c̈ if λ is a force, ċ if it is an impulse, and c if it is a displacement.

rows.py              the table
gauss_seidel.py      improves λ one row at a time
active_set.py        finds λ exactly, through the sparse matrix of linear_system.py
direct/              small islands: forces within the integration, and events at their instants
"""
