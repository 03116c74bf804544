"""Runs a training script in an environment of its own, which it makes on first use. `foredraft train` calls it.

python run.py ENVIRONMENT [SCRIPT [ARGUMENT...]]
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def interpreter_in(environment: Path, requirements: Path) -> Path:
    """The list of packages is copied in last, so an installation that was cut short is taken up again."""
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed = environment / requirements.name
    if python.exists() and installed.exists() and installed.read_bytes() == requirements.read_bytes():
        return python
    print(f"Installing PyTorch into {environment}. It takes several GB, once.", file=sys.stderr)
    steps: list[list[str | Path]] = [
        [sys.executable, "-m", "venv", environment],
        [python, "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check", "-r", requirements],
    ]
    for step in steps:
        if subprocess.run(step, stdout=sys.stderr).returncode != 0:
            sys.exit(f"The training environment could not be made: python {' '.join(map(str, step[1:4]))} failed.")
    installed.write_bytes(requirements.read_bytes())
    return python


if __name__ == "__main__":
    interpreter = interpreter_in(Path(sys.argv[1]).resolve(), HERE / "requirements.txt")
    if len(sys.argv) == 2:
        sys.exit()
    command = [str(interpreter), "-B", str(HERE / sys.argv[2]), *sys.argv[3:]]
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TRANSFORMERS_VERBOSITY="error")
    if os.name == "nt":
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)
