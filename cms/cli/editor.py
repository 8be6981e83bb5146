"""Let a person change a text in their own editor."""

import os
import shlex
import subprocess

from cms import paths
from cms.errors import CmsError
from cms.text.strings import decoded


def edited(text: str) -> str:
    fallback = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or fallback
    path = paths.state(f"edit-{os.getpid()}.md")
    with open(path, "wb", opener=paths.open_private) as file:
        file.write(f"{text}\n".encode())
    try:
        command = f'{editor} "{path}"' if os.name == "nt" else [*shlex.split(editor), path]
        subprocess.run(command, check=True)
        with open(path, "rb") as file:
            return decoded(file.read())
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise CmsError(f"The editor `{editor}` failed, so nothing was changed: {error}") from error
    finally:
        if os.path.exists(path):
            os.remove(path)
