"""`newtonia publish`: writing a site, saying what went into it, and showing it."""

from contextlib import suppress
from pathlib import Path

from newtonia.view.output.page.index import INDEX
from newtonia.web.publishing.serving import address_of, server_for
from newtonia.web.publishing.site import publish


def publish_and_report(names: list[str], folder: Path, serve: bool) -> None:
    folder = folder.expanduser()
    scenes = publish(names, folder)
    for page, scene in scenes.items():
        if scene.taken and not scene.source.is_built_in:
            print(f"With {page} go {', '.join(path.name for path in scene.taken)}.")
    first = next(iter(scenes)) if len(scenes) == 1 else INDEX
    print(f"Wrote {folder / first}. Put the whole of {folder} on any web host.")
    if serve:
        with server_for(folder) as server, suppress(KeyboardInterrupt):
            print(f"Open {address_of(server)}{first} on this computer. Ctrl-C ends it.", flush=True)
            server.serve_forever()
