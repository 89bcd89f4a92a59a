"""`PairForce`: the base of a user's force between bodies."""

from newtonia.core.forces.force import Force


class PairForce(Force):
    """A force of your own between every two bodies that have all it `requires`."""

    def _prepare(self, plan: object) -> None:
        raise NotImplementedError
