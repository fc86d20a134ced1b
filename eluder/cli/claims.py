from typing import Annotated

from typer import Option

from eluder import claims
from eluder.spec import Result

from .frame import command


@command("claims", "Further")
def claims_command(
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help='Such as "Theorem 3.5". May be repeated.')
    ] = None,
) -> Result:
    """Check each numbered statement of both papers on finite instances."""
    return claims(only or ())
