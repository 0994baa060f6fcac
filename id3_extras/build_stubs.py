"""A setuptools command that also installs id3.py as the stub package id3-stubs (PEP 561).

Type checkers ignore the annotations of an installed single-file module, but read its stub package.
The stub is a copy of id3.py, so no signature is maintained twice.
"""

from pathlib import Path

from setuptools.command.build_py import build_py


class BuildWithStubs(build_py):  # type: ignore[misc]
    """The build_py command of setup.cfg."""

    def run(self) -> None:
        """Build the modules, and then the stub package."""
        super().run()
        stub_directory = Path(self.build_lib, "id3-stubs")
        self.mkpath(str(stub_directory))
        self.copy_file("id3.py", str(stub_directory / "__init__.pyi"))
