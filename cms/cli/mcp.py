import signal
from typing import Annotated

from cms import paths
from cms.cli import screen
from cms.cli.lasting import collect_as_a_server
from cms.cli.parameters import Option
from cms.errors import UsageError

DEFAULT_PORT = 8766


def mcp(
    over_http: Annotated[
        bool, Option("--http", help="Serve HTTP on loopback, with a token, and not stdio.")
    ] = False,
    port: Annotated[
        int | None,
        Option(
            min=0, max=65535, metavar="N", help=f"{DEFAULT_PORT} by default; 0 takes a free one."
        ),
    ] = None,
    project: Annotated[
        str | None,
        Option("-p", "--project", metavar="PATH", help="The default project's folder."),
    ] = None,
) -> None:
    """Serve the memory to any agent as MCP tools."""
    if port is not None and not over_http:
        raise UsageError("--port goes with --http.")
    from cms.mcp.server import Server, enter_project  # here, or `cms --help` would load the SDK

    enter_project(project)
    server = Server(syncs=True)
    collect_as_a_server()
    if not over_http:
        if screen.can_ask():
            screen.note("Waiting for an MCP client on stdin. Ctrl-D ends it.")
        # A KeyboardInterrupt would wait for the SDK's thread, which is blocked on stdin.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        server.run("stdio")
        return
    from cms.mcp import http
    from cms.service.serving import loopback

    token = loopback.read_token(http.NAME)
    with loopback.listen(DEFAULT_PORT if port is None else port) as listener:
        file = paths.token(http.NAME)
        screen.note(f"Serving {http.address(listener)} with the token in {file}")
        http.serve(server, listener, token)
