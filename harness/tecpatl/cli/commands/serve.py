from pathlib import Path

import click

from tecpatl.cli.output import jobs_option, say
from tecpatl.cli.task_options import default_traces, max_attempts_option, tasks_option
from tecpatl.cli.trace_options import split_names, traces_folder_option


@click.command()
@click.option("--stdio", is_flag=True, help="Speak MCP on stdin and stdout, and open no port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 is any."
)
@click.option(
    "--token",
    envvar="TECPATL_SERVE_TOKEN",
    help="Clients send it as a bearer token. Prefer TECPATL_SERVE_TOKEN: others can read a flag.",
)
@click.option("--model", "-m", help="Who plays, as traces are to name it. Default: clients say.")
@max_attempts_option
@click.option(
    "--no-rewards", is_flag=True, help="Leave out /rewards, which judges without using an attempt."
)
@click.option(
    "--task",
    "names",
    multiple=True,
    callback=split_names,
    metavar="NAMES",
    help="Offer only these. Default: all.",
)
@jobs_option
@traces_folder_option("The folder to write the traces under.", default=None)
@tasks_option
def command(
    stdio: bool,
    host: str,
    port: int,
    token: str | None,
    model: str | None,
    max_attempts: int | None,
    no_rewards: bool,
    names: tuple[str, ...],
    jobs: int | None,
    traces: Path | None,
    tasks_folder: Path | None,
) -> None:
    """Offer tasks to agents over MCP (/mcp), and rewards over HTTP (POST /rewards).

    An agent on this machine can read the installed answers: to keep them from it, serve from
    another. A request may have 16 MiB and 256 samples, and 64 may be under way at once.
    """
    from concurrent.futures import ThreadPoolExecutor

    from tecpatl.agent.plan import Named
    from tecpatl.server.http import http_server, listen, url_of
    from tecpatl.server.mcp_tools import mcp_server
    from tecpatl.server.service import Service
    from tecpatl.tasks.suite import load_task, task_folders
    from tecpatl.tools.eda import toolchain
    from tecpatl.tools.parallel import cores

    chosen = [load_task(name, tasks_folder) for name in names]
    folders = {task.name: task.folder for task in chosen} or task_folders(tasks_folder)
    traces = traces or default_traces(chosen or [load_task(min(folders), tasks_folder)])
    judges = ThreadPoolExecutor(jobs or cores())
    service = Service(folders, traces, judges, max_attempts, Named.of(model) if model else None)
    try:
        if stdio:
            mcp_server(service).run("stdio")
        else:
            with listen(host, port, token) as listener:
                toolchain()  # no client should have to wait for the first install
                routes = "MCP at /mcp" + ", rewards at /rewards" * (not no_rewards)
                say(f"Serving on {url_of(listener)} ({routes})", err=True)
                http_server(service, token, rewards=not no_rewards).run([listener])
    finally:
        judges.shutdown(cancel_futures=True)
