import click

from tecpatl.cli.output import json_option, say, say_gate, say_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show which tools are used, installing them if need be, and try them."""
    from tecpatl.gates.result import plain
    from tecpatl.validation.doctor import examine

    found = examine()
    if as_json:
        say_json(plain(found))
    else:
        say(f"System:   {found.system}\nCache:    {found.cache}\nTools:    {found.origin}")
        for path in found.programs.values():
            say(f"  {path}")
        say("Versions: " + ", ".join(f"{name} {v}" for name, v in found.versions.items()))
        for warning in found.warnings:
            say(f"warning: {warning}", colour="yellow")
        say("Trying them on counter_4bit:")
        for gate in found.gates:
            say_gate(gate)
        say(found.problem or "The tools pass a right design and reject a wrong one.")
    raise SystemExit(3 if found.problem else 0)
