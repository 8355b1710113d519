V1: tuple[str, ...] = ()
