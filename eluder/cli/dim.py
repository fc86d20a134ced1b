from typing import Annotated

from typer import Option

from eluder.dimensions import dimension
from eluder.spec import DEFAULT_TIMEOUT, Result

from .frame import Subject, command
from .options import Center, Engine, Timeout


@command("dim")
def dim(
    subject: Subject,
    center: Center = None,
    engine: Engine = "auto",
    smtlib: Annotated[
        str | None, Option(metavar="FILE", help="Write Z3's deciding query for a second solver.")
    ] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> Result:
    """A dimension with its witness. Without a centre, the maximum over centres."""
    return dimension(subject.policies, center=center, engine=engine, smtlib=smtlib, timeout=timeout)
