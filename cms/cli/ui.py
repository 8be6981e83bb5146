import threading
from typing import TYPE_CHECKING, Annotated

from cms.cli import screen
from cms.cli.lasting import collect_as_a_server
from cms.cli.parameters import Option

if TYPE_CHECKING:
    from cms.web.access import Keys


def ui(
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 7777,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="127.0.0.1, localhost or ::1.")
    ] = "127.0.0.1",
    no_open: Annotated[bool, Option("--no-open", help="Do not open the browser.")] = False,
    no_watch: Annotated[
        bool, Option("--no-watch", help="Do not watch transcripts and the working tree.")
    ] = False,
) -> None:
    """Look into the memory and correct it, in the browser. It serves the HTTP API too."""
    from cms.service.serving import loopback  # here, or `cms --help` would load the server

    def announce(keys: "Keys") -> None:
        address = f"http://{keys.hosts[0]}/?token="
        print(f"{address}{keys.token}", flush=True)
        if not no_open:
            import webbrowser

            visit = (address + keys.new_ticket(),)
            threading.Thread(target=webbrowser.open, args=visit, daemon=True).start()

    with loopback.listen(port, host) as listener:
        from cms.service.serving.watching import Watcher
        from cms.web.access import Keys
        from cms.web.server import NAME, Server

        keys = Keys(loopback.read_token(NAME, for_a_url=True), loopback.own_hosts(listener))
        server = Server(keys, None if no_watch else Watcher(screen.note), announce)
        collect_as_a_server()
        server.run([listener])
