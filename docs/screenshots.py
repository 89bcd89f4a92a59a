"""Makes the pictures of the window in docs/images/. Run it as `python docs/screenshots.py`."""

import time
from pathlib import Path

import arcade
import numpy as np

from newtonia import Mass, Position
from newtonia.view.output.encoders import indexed
from newtonia.view.window.chooser.own_scenes import new_scene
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


def drag(session, start, end):
    """Between two points of the world."""
    session.frame(SIZE, 0)
    start, end = session.view.camera.project(np.array([(*start, 0.0), (*end, 0.0)]))[:, :2]
    session.pointer.press(*start)
    session.pointer.drag(*end)
    session.pointer.release()


def building():
    session = Session(world := new_scene())
    click(session, "play", "add", "add ramp")
    drag(session, (2.2, 0), (6.5, 2.5))
    click(session, "add", "add box")
    drag(session, (3.7, 1), (4.3, 1.4))
    click(session, "Mass.value", "key 2", "key OK", "add", "add ball")
    drag(session, (7, 2.2), (7.2, 2.2))
    click(session, "Mass.value", "key 3", "key OK", "add", "add rope over a pulley")
    box, ball = (body for body, _ in world.query(Mass))
    drag(session, box[Position].vector[:2], ball[Position].vector[:2])
    click(session, "play")
    wait(session, 0.6)
    click(session, "play", box, "read", "show", "show forces along the slope", "show")
    return session


def cursor():
    session = Session(thrown_ball.build())
    wait(session, 3.8)
    click(session, "play", "enlarge Height (m)")
    session.pointer.place = (580, 200)
    return session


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
    page.album.waiting = [job for job in page.album.waiting if job[0] in page.shown()]
    while page.album.waiting:
        page.album.update()
        time.sleep(0.2)
    return page


def main():
    window = Window("Screenshots")
    for scene in (bench, building, cursor, editing, chooser):
        session = scene()
        window.draw_sheet(session.frame(SIZE, 0), getattr(session, "pictures", ()))
        path = Path(__file__).parent / "images" / f"{scene.__name__}.png"
        indexed(arcade.get_image().convert("RGB")).save(path, optimize=True)
        print(path)


if __name__ == "__main__":
    main()
