from steelenv.oracle.source import oracle_source


def oracle_solid(piece):
    names = {}
    exec(oracle_source(piece), names)
    return names["result"].val()


def faults(verdict):
    """The failed gate or checks, as sorted words."""
    return verdict.gate or " ".join(sorted(verdict.failed))
