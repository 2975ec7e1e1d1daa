from bigolens.cli import main
from bigolens.processes import leave


def run() -> None:
    leave(main())


if __name__ == "__main__":
    run()
