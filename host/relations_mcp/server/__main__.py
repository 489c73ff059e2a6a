import gc


def start() -> None:
    # Every Claude run starts a server. Its imports make no garbage, but looking for some would
    # cost as much as all of our own code takes to load.
    gc.disable()
    from .main import main

    gc.freeze()
    gc.set_threshold(20_000)  # a read makes thousands of lists, and keeps them to its end
    gc.enable()
    main()


if __name__ == "__main__":
    start()
