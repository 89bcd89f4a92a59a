"""The world's time, kept as a count of steps."""

from newtonia.core.jit import Record, as_python, kernel


class Clock(Record):
    """Counts whole steps since an epoch. A running sum would gather rounding error."""

    epoch: float = 0.0
    steps: int = 0
    dt: float = 0.0
    rate: float = 0.0  # 1 / dt if that is a whole number, so that three tenths make 0.3

    @property
    def time(self) -> float:
        return time_in_python(self, self.steps)

    def restart(self, time: float, dt: float) -> None:
        self.epoch = time
        self.steps = 0
        self.dt = dt
        self.rate = 1 / dt if (1 / dt).is_integer() else 0.0


@kernel(inline=True)
def time_after(clock: Clock, steps: int) -> float:
    return clock.epoch + (steps / clock.rate if clock.rate else steps * clock.dt)


time_in_python = as_python(time_after)
