import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
AS_TESTER = ("-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgsign=false")


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def snapshot(folder):
    """A repository with a commit of the working tree, so that changes not yet committed count too."""
    repository = folder / "bigolens.git"
    run("git", "init", "--bare", repository)
    git = ("git", "--git-dir", repository, "--work-tree", ROOT, *AS_TESTER)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-verify", "--message", "Snapshot", cwd=ROOT)
    return repository
