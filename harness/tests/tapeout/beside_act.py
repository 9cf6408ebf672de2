"""Run act with the GitHub stand-in beside it, since act's network namespace reaches no other.

Arguments: the stand-in's folder, then act's command. Every pushed commit builds, with a miss at
the slow corner. A file `outage` in the folder refuses the first download.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tapeout.flow_files import green
from tapeout.stand_in import HOME_TOKEN, TOKEN, GitHub, git

root, *act = sys.argv[1:]
github = GitHub(folder := Path(root))
github.on_push = lambda commit: github.run(commit, green(slow=-1.4))
for repository in folder.glob("*/*.git"):
    if not repository.name.startswith("."):
        github.on_push(git(repository, "rev-parse", "main"))
if (folder / "outage").exists():
    github.mishaps.append(("/zip", (403, {}, {"message": "An outage"})))

settings = [f"--env=GITHUB_API_URL={github.url}", "--env=GITHUB_REPOSITORY=someone/fork"]
settings.append(f"--secret=GITHUB_TOKEN={HOME_TOKEN}")
if not (folder / "no-secret").exists():
    settings.append(f"--secret=TAPEOUT_TOKEN={TOKEN}")
act = [word for word in act if not word.startswith("--secret=")]
status = subprocess.run([*act, *settings]).returncode
(folder / "releases.json").write_text(json.dumps(list(github.releases.values())))
sys.exit(status)
