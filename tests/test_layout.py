from pathlib import Path

from importlinter.cli import lint_imports

import eluder


def test_the_folders_import_only_what_the_design_allows():
    assert eluder.__path__  # importing it joins the folders to the package
    config = Path(__file__).parents[1] / "pyproject.toml"
    assert lint_imports(config_filename=str(config), no_cache=True) == 0
