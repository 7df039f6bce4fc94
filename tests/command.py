"""The `ceil` command, run in the test's own process."""

from typer.testing import CliRunner

from ceil.cli import app


def ceil(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
