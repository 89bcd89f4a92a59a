"""Makes the pictures of the window in docs/images/. Run it as `python docs/screenshots.py`."""

import time
from pathlib import Path

import arcade
import numpy as np

from newtonia import Position
from newtonia.view.output.encoders import indexed
from newtonia.view.window.chooser.page import Chooser
from newtonia.view.window.session import Session
from newtonia.view.window.window import Window
from newtonia_demos import spring, thrown_ball

SIZE = (1280, 720)


def wait(session, seconds):
    for _ in range(round(30 * seconds)):
        session.frame(SIZE, 1 / 30)


def click(session, *targets):
    """Each is a body, or the name of a button or a cell."""
    for target in targets:
        session.frame(SIZE, 0)
        if isinstance(target, str):
            place = next(zone.rect.middle for zone in session.pointer.zones if zone.name == target)
        else:
            place = session.view.camera.project(np.array(target[Position].vector))[:2]
        session.pointer.press(*place)
        session.pointer.release()
    session.pointer.place = (-1, -1)


def bench():
    session = Session(world := thrown_ball.build())
    wait(session, 4.5)
    click(session, "play", world["thrown"], "velocity x", "reset")
    click(session, "world", "Drag.quadratic", "key .", "key 0", "key 3", "key OK", "world", "play")
    wait(session, 3.4)
    return session


def editing():
    session = Session(world := spring.build())
    wait(session, 3.1)
    click(session, "play", "theme", world["mass"], "edit", "Mass.value", "key 2")
    wait(session, 1)
    return session


def chooser():
    page = Chooser()
    page.show_topic("Orbits")
    while page.album.waiting:
        page.album.update()
        time.sleep(0.2)
    return page


def main():
    window = Window("Screenshots")
    for scene in (bench, editing, chooser):
        session = scene()
        window.draw_sheet(session.frame(SIZE, 0), getattr(session, "pictures", ()))
        path = Path(__file__).parent / "images" / f"{scene.__name__}.png"
        indexed(arcade.get_image().convert("RGB")).save(path, optimize=True)
        print(path)


if __name__ == "__main__":
    main()
