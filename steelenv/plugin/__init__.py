"""The pytest plugin. Without a --steelenv flag it adds its options and does nothing else."""

import pytest

from steelenv.errors import InputError


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("steelenv").addoption(
        "--steelenv-project",
        metavar="DIR",
        help="run the oracle, mutant and equivalent tests on a folder of NC1 files, and no others",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # The run may be in someone else's project, whose conftest has nothing to do with it.
    if early_config.known_args_namespace.steelenv_project is not None:
        early_config.known_args_namespace.noconftest = True


def pytest_configure(config: pytest.Config) -> None:
    folder = config.getoption("steelenv_project")
    if folder is None:
        return

    from steelenv.plugin.matrix import Matrix
    from steelenv.plugin.project import Project

    try:
        config.pluginmanager.register(Project(config.invocation_params.dir / folder), "steelenv-project")
    except InputError as error:
        raise pytest.UsageError(f"--steelenv-project: {error}") from None
    config.pluginmanager.register(Matrix(), "steelenv-matrix")
