"""Install cms from this folder with nothing but Python, then run `cms install`.

It gets an environment of its own, and links in ~/.local/bin. Run this again to upgrade.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ENVIRONMENT = Path.home() / ".local" / "share" / "cms"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LINKS = Path.home() / ".local" / "bin"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semantic", action="store_true", help="add what `cms embed` needs")
    extras = "[semantic]" * parser.parse_args().semantic
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"cms needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    print(f"Installing cms into {ENVIRONMENT}, which can take a minute ...", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(SCRIPTS / "python"), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    if failure := subprocess.call([*pip, f"{Path(__file__).resolve().parent}{extras}"]):
        print("pip failed; no client was changed. Run this again once it works.", file=sys.stderr)
        return failure
    for name in ("cms", "cms-hook"):
        if os.name != "nt" and not os.path.lexists(LINKS / name):
            LINKS.mkdir(parents=True, exist_ok=True)
            (LINKS / name).symlink_to(SCRIPTS / name)
    status = subprocess.call([str(SCRIPTS / "cms"), "install"])
    found = shutil.which("cms")
    if not found or Path(found).resolve().parent != SCRIPTS.resolve():
        linked = (LINKS / "cms").resolve() == (SCRIPTS / "cms").resolve()
        folder = LINKS if linked else SCRIPTS
        print(f"The hooks work as it is. To type `cms` yourself, put {folder} first on your PATH.")
        if os.name != "nt":
            print(f'  export PATH={shlex.quote(str(folder))}:"$PATH"')
    return status


if __name__ == "__main__":
    sys.exit(main())
