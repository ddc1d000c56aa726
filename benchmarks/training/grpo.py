"""Takes real steps of TRL's trainers with tiny models, mostly by running the examples of docs/training.md.

The folder keeps the exports, and the models that have learnt to call tools.
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import Trainer
from trl import GRPOConfig, GRPOTrainer

import steelenv
from benchmarks.training.exports import exported
from benchmarks.training.learning import trained_model
from benchmarks.training.models import load_processor, load_vision_model
from benchmarks.training.printed import ON_A_PROCESSOR, printed_export, run_example
from benchmarks.training.supervised import train

ONE_STEP = {"max_steps": 1}
ONE_SHORT_STEP = ONE_STEP | {
    "num_generations": 2,
    "gradient_accumulation_steps": 2,
    "max_completion_length": 32,
}
TWO_GROUPS = {
    "max_steps": 2,
    "num_generations": 4,
    "gradient_accumulation_steps": 4,
    "max_completion_length": 640,
}
"""Each step has one group. The oracle's episode of a first level fits in this length."""
DRAWINGS = 20
"""The vision model first takes a supervised step on each of so many transcripts."""
VISION_TEMPERATURE = 0.7
"""After so little training, nearly every script that is sampled at 1 is broken."""
FIGURES = ["tools/call_frequency", "tools/failure_frequency", "reward", "reward_std", "grad_norm"]


def first_example(folder: Path) -> None:
    """Run the page's first example from the published model, which one step cannot teach to call tools."""
    printed_export(folder, "steel-train")
    (step,) = logged_steps(run_example("sft.save_model()", folder, ONE_STEP)["sft"])
    assert step["grad_norm"] > 0
    (step,) = logged_steps(run_example("steelenv.environments(dataset", folder, ONE_SHORT_STEP)["grpo"])
    assert 0 <= step["rewards/Environment/mean"] <= 1


def one_turn(folder: Path) -> None:
    rows = printed_export(folder, "steel-one-turn")
    trainer = run_example("reward_funcs=[steelenv.Reward()]", folder, ONE_SHORT_STEP)["grpo"]
    (step,) = logged_steps(trainer)
    assert 0 <= step["rewards/steelenv_checks/mean"] <= 1
    # So small a model solves nothing. This shows that the same reward is 1 for a right answer.
    assert trainer.reward_funcs[0](rows[:2]["oracle"], **rows[:2]) == [1, 1]


def from_export(folder: Path) -> None:
    printed_export(folder, "steel-train")
    _use_trained_model(folder)
    require_learning(run_example("steelenv.environments(dataset", folder, TWO_GROUPS)["grpo"])


def from_curriculum(folder: Path) -> None:
    _use_trained_model(folder)
    names = run_example("curriculum.follow", folder, TWO_GROUPS)
    curriculum = names["curriculum"]
    print(
        f"{curriculum.rows_dealt} rows dealt, {curriculum.recent} recorded, and now level {curriculum.level}"
    )
    require_learning(names["grpo"])
    assert len(curriculum.recent) == TWO_GROUPS["max_steps"]


def _use_trained_model(folder: Path) -> None:
    """Put the model of the benchmark `learning` where the page's supervised training leaves its own."""
    shutil.rmtree(folder / "steel-sft", ignore_errors=True)
    shutil.copytree(trained_model(folder), folder / "steel-sft")


def on_a_drawing(folder: Path) -> None:
    processor = load_processor()
    path = folder / "vision-model"
    if not path.exists():
        train(load_vision_model(), processor, _drawings(folder)).save_pretrained(path)
    model = load_vision_model(path)
    gradients = _gradients_of_pictures(model)
    rows = _drawings(folder)
    trainer = GRPOTrainer(
        model=model,
        args=GRPOConfig(str(folder / "run"), temperature=VISION_TEMPERATURE, **ON_A_PROCESSOR, **TWO_GROUPS),
        train_dataset=rows,
        processing_class=processor,
        environment_factory=steelenv.environments(rows),
    )
    trainer.train()
    print("the norm of the loss's gradient at each sample's pictures:", gradients)
    require_learning(trainer)
    assert any(gradients)


def supervised_on_a_drawing(folder: Path) -> None:
    model = load_vision_model()
    gradients = _gradients_of_pictures(model)
    names = {"dataset": _drawings(folder), "model": model, "processor": load_processor()}
    logged_steps(run_example("processing_class=processor", folder, ONE_STEP, **names)["sft"])
    print("the norm of the loss's gradient at the picture:", gradients)
    assert any(gradients)


def _drawings(folder: Path) -> Dataset:
    return exported(folder / "drawings", f"--transcripts --tier L3 --level 1 --tasks {DRAWINGS} --seed 1")


def _gradients_of_pictures(model: torch.nn.Module) -> list[float]:
    """Return a list that gains the gradient's norm whenever a loss reaches the tokens of a picture."""
    norms = []

    def watch(module: torch.nn.Module, inputs: Any, tokens: torch.Tensor) -> None:
        if tokens.requires_grad:
            tokens.register_hook(lambda gradient: norms.append(gradient.norm().item()))

    model.model.connector.register_forward_hook(watch)
    return norms


def logged_steps(trainer: Trainer) -> list[dict[str, float]]:
    steps = [step for step in trainer.state.log_history if "grad_norm" in step]
    for step in steps:
        print(
            f"step {step['step']}:", ", ".join(f"{name} {step[name]:.3g}" for name in FIGURES if name in step)
        )
    return steps


def require_learning(trainer: GRPOTrainer) -> None:
    """Require a step whose samples called tools, earned unequal rewards, and so gave a gradient."""
    signs = ["tools/call_frequency", "reward_std", "grad_norm"]
    assert any(all(step[name] > 0 for name in signs) for step in logged_steps(trainer))


TRIALS = {
    trial.__name__: trial
    for trial in [
        first_example,
        one_turn,
        from_export,
        from_curriculum,
        supervised_on_a_drawing,
        on_a_drawing,
    ]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS)
    options = parser.parse_args()
    for name in options.only:
        print(name, flush=True)
        TRIALS[name](options.folder.absolute())


if __name__ == "__main__":
    main()
