"""Finding where a user's function switches from one formula to another, however briefly.

Each comparison in it is a zero-crossing function, as in Modelica: `x < 3` switches where x − 3
passes zero. Such a margin changes smoothly, so a few samples show whether it can have done that.
"""
