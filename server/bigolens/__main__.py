import gc


def run() -> None:
    gc.disable()  # Importing makes no garbage.
    from bigolens.cli import main
    from bigolens.processes import leave

    gc.freeze()
    gc.enable()
    status = main()
    gc.freeze()  # Python would otherwise scan every object on its way out.
    leave(status)


if __name__ == "__main__":
    run()
