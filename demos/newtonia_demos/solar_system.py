"""The Sun, the eight planets and the Moon, from where they stood on 1 January 2000."""

from newtonia import (
    ASTRONOMICAL,
    Color,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Velocity,
    World,
)

TOPIC = "Orbits"

# GM (km³/s²), radius (km), position (km) and velocity (km/s) at JD 2451545.0, about the barycentre
# and in the J2000 ecliptic. From JPL Horizons (DE441) and NAIF's gm_de440.
# fmt: off
BODIES = {
    "Sun": (132712440041.27942, 695700,
        (-1067706.805380953, -418275.2718194472, 30861.81725476822),
        (0.009312571926520472, -0.012824755707941622, -0.00016335071863504073)),
    "Mercury": (22031.868551400003, 2439.4,
        (-20529433.16123468, -67331550.53534344, -3648992.5264947726),
        (37.00430442920571, -11.177240681326442, -4.307791469376853)),
    "Venus": (324858.592, 6051.84,
        (-108524200.8575715, -5303290.247691982, 6166496.11697317),
        (1.391218601189967, -35.15311993215463, -0.560205689000713)),
    "Earth": (398600.43550702266, 6371.01,
        (-27566740.48281145, 144279021.52072984, 30250.667828809328),
        (-29.78494749851088, -5.482119695478543, 1.8432959867487027e-05)),
    "Mars": (42828.37362069909, 3389.92,
        (206980433.836461, -2425327.899844669, -5125427.142013254),
        (1.171984975692608, 26.28323978975471, 0.5221336722766543)),
    "Jupiter": (126686531.9003704, 69911,
        (597499917.8516835, 439186404.6763535, -15195999.855732733),
        (-7.900547720245487, 11.143392770659343, 0.1307023308637319)),
    "Saturn": (37931206.23436167, 58232,
        (957317652.1103407, 982438007.6875083, -55182117.88150042),
        (-7.42190038683812, 6.7239309972008305, 0.17757494262057222)),
    "Uranus": (5793951.256527211, 25362,
        (2157907112.723417, -2055043811.7400367, -35594639.499614865),
        (4.646584677611653, 4.614773473441427, -0.0430852188887093)),
    "Neptune": (6835103.145462294, 24624,
        (2513978816.984908, -3739132842.89397, 19063078.769807115),
        (4.47458791838248, 3.06315514301819, -0.16641199528931758)),
    "Moon": (4902.80011845755, 1737.53,
        (-27858348.866999164, 144004041.7790567, 66521.86445580213),
        (-29.14141610952193, -6.213103678165644, -0.011488031779318815)),
}
# fmt: on
COLORS = "yellow gray orange sky red orange yellow green blue gray"


def build(moon: bool = True, method: str = "auto") -> World:
    units = ASTRONOMICAL
    km, second = 1e3 / units.length, 1 / units.time
    world = World(Gravity(G=units.G), Integrator(method), units=units)
    for (name, (gm, radius, place, motion)), color in zip(
        BODIES.items(), COLORS.split(), strict=True
    ):
        if moon or name != "Moon":
            world.spawn(
                Name(name),
                Position(*(part * km for part in place)),
                Velocity(*(part * km / second for part in motion)),
                Mass(gm * km**3 / second**2 / units.G),
                Radius(radius * km),
                Color(color),
            )
    world.add(
        Render(
            title="The solar system",
            caption="The nearer the Sun, the faster a planet moves. "
            "In the window, zoom out to Neptune, or double-click the Earth to find its Moon.",
            region=(-1.7, 1.7, -1.7, 1.7),
            camera="2d",
            speed=30,
            orbits=True,
        )
    )
    return world
