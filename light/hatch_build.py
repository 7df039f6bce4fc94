"""Finds ceil's source: one folder up in a checkout, and beside this file in an sdist.

A symbolic link would do the same, but only where git checks links out as links.
"""

import re
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).parent
ROOT = HERE if (HERE / "src").is_dir() else HERE.parent
SOURCE, LICENSE = ROOT / "src/ceil", ROOT / "LICENSE"
__version__ = re.search(r'__version__ = "(.+)"', (SOURCE / "__init__.py").read_text("utf-8"))[1]


class IncludeSource(BuildHookInterface):
    def initialize(self, version, build_data):
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(SOURCE): "src/ceil", str(LICENSE): "LICENSE"}
        else:
            build_data["force_include"][str(SOURCE)] = "ceil"
            build_data["extra_metadata"][str(LICENSE)] = "LICENSE"
