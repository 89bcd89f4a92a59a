"""The stepper for crowds: velocity Verlet, with impulses that keep contacts and joints.

stepping.py     a sub-step as a list of stages, and the control of its error
stages.py       those that a round of impacts and a separation use too
bodies.py       kicks and drifts
table.py        the contact manifolds, which last from step to step
manifolds.py    keeps them up to date
joints.py       the joints' rows
equalities.py   those that always hold, laid out to be solved quickly
midpoint.py     turns them to the middle of a sub-step, so that they do no work
impacts.py      foresees impacts, and resolves them between sub-steps
solving.py      finds the impulses, by sweeps over the blocks of packing.py and sweeps.py
elimination.py  finds them directly, where sweeps are slow
finishing.py    keeps bodies within walls, joints shut, and angular momentum
separation.py   parts bodies that were put inside each other
account.py      books their work
sleep.py        stops what has come to rest
"""
