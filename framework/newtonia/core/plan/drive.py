"""What the solvers need to know of bodies that follow a given motion, whatever pushes them."""

from newtonia.core.jit import Flags, Floats, Hook, Record, Vectors


class Drive(Record):
    """The arrays have a row for each entity, or none at all if no body is driven."""

    driven: Flags = Record.blank()
    follow: Hook = Record.blank()  # puts those bodies where they belong at the state's time
    acceleration: Vectors = Record.blank()
    angular_acceleration: Vectors = Record.blank()

    # For the current stretch of time:
    known_until: float = 0.0  # the time beyond which no stride may run
    top_speed: Floats = Record.blank()
    top_spin: Floats = Record.blank()
    on_parabola: Flags = Record.blank()
    leaves_plane: bool = False
    jolted: bool = False  # it began with a kink or a jump, which the solvers treat as an edit
