"""An MkDocs hook that documents a Power BI model afresh on each build."""

import subprocess
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files


def on_files(files: Files, config: MkDocsConfig) -> Files:
    here = Path(config.config_file_path).parent
    settings = config.extra["preflight"]
    pkg = here / settings["package"] / "pkg"

    def export(form: str) -> bytes:
        command = ["node", str(pkg / "cli.js"), "export", settings["model"], "--format", form]
        done = subprocess.run(command, cwd=here, capture_output=True, check=False)
        if done.returncode:
            raise PluginError(done.stderr.decode())
        return done.stdout

    made = {
        "dictionary.md": export("markdown"),
        "preflight/model.json": export("snapshot"),
        "preflight/element.js": (pkg / "element.js").read_bytes(),
    }
    for path, content in made.items():
        files.append(File.generated(config, path, content=content))
    return files
