"""The pytest plugin adds its options, and does nothing else unless a --steelenv flag is given.

pytest loads it in every project, so its other modules are imported only when they are needed.
"""

import copy
from argparse import Namespace
from collections.abc import Generator

import pytest

from steelenv.errors import HarnessError, InputError
from steelenv.plugin.options import (
    add_options,
    check_options,
    is_enabled,
    is_evaluation,
    resolve_repeated_flags,
)


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    """Ignore the conftest, options and warning filters of whatever project the run happens to be in."""
    if is_enabled(early_config.known_args_namespace):
        addopts = early_config.getini("addopts")
        is_meant_for_steelenv = any(word.startswith("--steelenv") for word in addopts)
        if args[: len(addopts)] == addopts and not is_meant_for_steelenv:
            del args[: len(addopts)]
        if early_config.getini("filterwarnings"):
            args.insert(0, "-Wdefault")
        early_config.known_args_namespace = parser.parse_known_args(args, copy.copy(early_config.option))
        early_config.known_args_namespace.noconftest = True
    return (yield)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    if is_evaluation(config.option) and not _is_xdist_worker(config):
        _keep_only_remote_workers(config.option)
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    resolve_repeated_flags(config.option, config.invocation_params.args)
    check_options(config.option)
    if not is_enabled(config.option) or config.option.help:
        return
    try:
        _complete_flags(config)
        if is_evaluation(config.option):
            config.pluginmanager.register(_evaluation_plugin(config), "steelenv-evaluation")
        else:
            from steelenv.plugin.project import SelfTest

            self_test = SelfTest(config)
            config.pluginmanager.register(self_test, "steelenv-project")
            config.pluginmanager.register(self_test.matrix, "steelenv-matrix")
    except (InputError, HarnessError) as error:
        raise pytest.UsageError(f"steelenv: {error}") from None


def _complete_flags(config: pytest.Config) -> None:
    from steelenv.plugin.flag_sources import gather_flags

    if is_evaluation(config.option) and _is_xdist_worker(config):
        vars(config.option).update(config.workerinput["steelenv"]["flags"])  # type: ignore[attr-defined]
        return
    gather_flags(config)
    check_options(config.option)  # A resumed run's own flags may clash with the new ones.


def _keep_only_remote_workers(options: Namespace) -> None:
    """Have xdist heed `--tx` and ignore `-n`.

    A worker plays one episode at a time, so local ones would be slower than this process's own threads.
    """
    plays_nothing = options.collectonly or options.steelenv_estimate
    options.tx = [] if plays_nothing else getattr(options, "tx", [])
    if options.tx:
        options.numprocesses = None
        options.dist = "load"
    else:
        options.numprocesses = 0
        options.dist = "no"
    options.distload = False
    options.maxschedchunk = 1  # Episodes are slow, so no worker should be handed a long queue of them.


def _evaluation_plugin(config: pytest.Config) -> object:
    """Return the plugin for this process's part in a model's run."""
    from steelenv.plugin.evaluation import Evaluation
    from steelenv.plugin.remote import Controller, FailedWorker, Worker

    if _is_xdist_worker(config):
        try:
            return Worker(config)
        except (InputError, HarnessError) as error:
            return FailedWorker(error)
    if config.option.steelenv_estimate:
        from steelenv.plugin.estimate import ClimbEstimate, Estimate

        return ClimbEstimate(config) if config.option.steelenv_climb else Estimate(config)
    if config.option.steelenv_climb:
        from steelenv.plugin.climb import Climb

        return Climb(config)
    if config.option.tx:
        return Controller(config)
    return Evaluation(config)


def _is_xdist_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")
