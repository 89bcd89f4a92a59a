"""`Bench`: all that the keys, the toolbar and the mouse act on, and which of it is in use."""

from collections.abc import Callable
from functools import partial

from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.window import saving
from newtonia.view.window.editor import Editor
from newtonia.view.window.instruments import Instruments
from newtonia.view.window.player import Player
from newtonia.view.window.question import Question
from newtonia.view.window.sidebar import Sidebar

TEXT_SIZES = (1.0, 1.25, 1.5)
LEAVING = "Save your changes?"


def next_text_size(size: float) -> float:
    return TEXT_SIZES[(TEXT_SIZES.index(size) + 1) % len(TEXT_SIZES)]


class Bench:
    def __init__(self, world: World, duration: float | None) -> None:
        self.player = Player(world, duration)
        self.view = self.player.view
        self.editor = Editor(self.player)
        self.sidebar = Sidebar(self.editor)
        self.instruments = Instruments(self.view, lambda: self.player.time)
        self.view.extra_cards = self.instruments.cards
        self.menu = self.tool = ""  # the names of the open one, and of the chosen one
        self.question: Question | None = None
        self.helping = self.wants_picture = False
        self.text_size = TEXT_SIZES[0]
        self.leave: Callable[[], None] | None = None  # back to the chooser, if it came from there

    def attempt(self, work: Callable[[], object]) -> None:
        """What the user asked for. A refusal is a remark, and any other error pauses."""
        try:
            work()
        except SceneError as refusal:
            self.player.say(str(refusal))
        except Exception as error:
            self.player.fail(error)

    def switch_menu(self, name: str) -> None:
        self.menu = "" if self.menu == name else name
        self.tool = ""

    def take_tool(self, name: str) -> None:
        """Time stops for a link, whose ends would otherwise move away."""
        self.menu = ""
        self.tool = name
        self.sidebar.select(None)  # since its panel hides some of the scene
        self.sidebar.systems = False
        if name not in ("ball", "box"):
            self.player.pause()

    def save(self, write: Callable[[], str]) -> None:
        """`write` puts the whole scene in a file, and says where."""
        self.player.say(write())
        self.editor.mark_saved()

    def save_snapshot(self) -> None:
        self.save(partial(saving.save_snapshot, self.view))

    def save_script(self) -> None:
        self.save(partial(saving.save_script, self.player.timeline))

    def ask(self, question: Question) -> None:
        self.menu = ""
        self.tool = ""
        self.sidebar.entry = None
        self.helping = False
        self.question = question

    def before_leaving(self, leave: Callable[[], None]) -> None:
        """Leave at once, or ask first if that would lose work."""

        def after(save: Callable[[], None]) -> None:
            save()
            print(self.player.message)  # since the window will not be there to say where
            leave()

        if not self.editor.unsaved:
            leave()
            return
        answers: dict[str, Callable[[], object]] = {
            "save a script": partial(after, self.save_script),
            "save a snapshot": partial(after, self.save_snapshot),
            "discard": leave,
        }
        self.ask(Question(LEAVING, "No file has them yet.", answers))

    def asks_to_save(self) -> bool:
        return self.question is not None and self.question.title == LEAVING

    def reset(self) -> None:
        editor = self.editor
        if editor.has_built_since_start():
            text = "You added or deleted something while the clock was past the start."
            answers = {"start from here": editor.start_here, "reset anyway": editor.reset}
            self.ask(Question("A reset would undo what you built", text, answers))
        else:
            editor.reset()

    def switch_help(self) -> None:
        self.helping = not self.helping

    def ask_for_picture(self) -> None:
        self.wants_picture = True

    def enlarge_text(self) -> None:
        before = self.text_size
        self.text_size = next_text_size(self.text_size)
        self.view.camera.scale *= before / self.text_size  # the scene keeps its size

    def dismiss(self) -> bool:
        """Put away the foremost thing that is open, and say whether there was one."""
        player = self.player
        sidebar = self.sidebar
        if self.question:
            self.question = None
        elif self.helping or player.error:
            self.helping = False
            player.error = None
        elif self.menu or self.tool or sidebar.entry:
            self.menu = ""
            self.tool = ""
            sidebar.entry = None
        elif self.view.dashboard.large_card:
            self.view.dashboard.enlarged = self.view.dashboard.large_card = None
        elif self.view.side_panel.rect:
            sidebar.close()
            self.view.side_panel.rect = None
        else:
            return False
        return True
