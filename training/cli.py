"""The `bergwatch-train` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from edge_service.command_line import new_app, run_with_torch

app = new_app("Train and evaluate bergwatch's models. Repeat a command to resume it.")

Photos = Annotated[list[Path], Argument(help="Folders with a labels.csv, or the CSV files.")]
Chips = Annotated[list[Path], Argument(help="Labelled chips: Kaggle's train.json, or .npz.")]
Out = Annotated[Path, Option("--out", "-o", help="The folder to write to.")]
Seed = Annotated[int, Option(min=0)]
StepScale = Annotated[float, Option(min=1e-4, help="Multiplies the recipe's length.")]
SarRecipe = Annotated[
    Literal["shipped", "small", "paper"],
    Option(help="An ensemble distilled into the small net, that net alone, or the paper's."),
]


def _absolute(paths: list[Path]) -> list[Path]:
    return [path.resolve() for path in paths]


@app.command()
def ice(
    data: Photos,
    out: Out = Path("runs/ice"),
    recipe: Annotated[
        Literal["bridge", "paper"], Option(help="The shipped model's, or Arctic Vision's.")
    ] = "bridge",
    init: Annotated[
        str | None,
        Option(help="Start from `shipped`, an .onnx file, or ImageNet .safetensors weights."),
    ] = None,
    teacher: Annotated[
        bool | None,
        Option(help="Learn from larger models. By default, if the `teacher` extra is installed."),
    ] = None,
    prune: Annotated[
        bool, Option(help="Thin a new `bridge` net's blocks, for a quicker model.")
    ] = True,
    step_scale: StepScale = 1.0,
    true_negative_weight: Annotated[
        float | None, Option(min=1e-3, max=1, help="By default 0.4 for `paper`, otherwise 1.")
    ] = None,
    batch_size: Annotated[int, Option(min=2)] = 32,
    seed: Seed = 0,
) -> None:
    """Train the ice model."""
    from training.ice.fit import IceSettings, train_ice

    settings = IceSettings(
        data=_absolute(data),
        recipe=recipe,
        init=init,
        teacher=recipe == "bridge"
        and (bool(find_spec("transformers")) if teacher is None else teacher),
        prune=prune,
        step_scale=step_scale,
        true_negative_weight=true_negative_weight or (0.4 if recipe == "paper" else 1),
        batch_size=batch_size,
        seed=seed,
    )
    train_ice(settings, out)
    print(f"Trained. Next: export-onnx {out} -o ice.onnx")


@app.command()
def evaluate(
    data: Photos,
    model: Annotated[
        Path | None, Option(help="A checkpoint or an .onnx file; by default the shipped model.")
    ] = None,
    out: Out = Path("runs/report"),
    split: Annotated[
        Literal["test", "train", "all"] | None,
        Option(help="By default `test` if the labels have one, otherwise all."),
    ] = None,
    against: Annotated[
        Path | None, Option(help="Fail if recall is lower than this .onnx file's.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Leave out distortions and composites.")] = False,
) -> None:
    """Write a report on an ice model, with plots."""
    from training.ice.evaluate import evaluate_model

    evaluate_model(data, model, out, split=split, against=against, quick=quick)


@app.command()
def weight_sweep(
    data: Photos, out: Out = Path("runs/weight-sweep"), step_scale: StepScale = 0.05
) -> None:
    """Measure what the paper's true-negative weight does, on cached backbone features."""
    from training.ice.weight_sweep import sweep_weights

    print(sweep_weights(data, out, step_scale))


@app.command()
def sar(
    data: Chips,
    out: Out = Path("runs/sar"),
    recipe: SarRecipe = "shipped",
    unlabelled: Annotated[
        Path | None, Option(help="Such as Kaggle's test.json. Also writes submission.csv for it.")
    ] = None,
    semi_supervised: Annotated[
        Literal["none", "pseudo-label", "co-train", "generative"],
        Option(help="How to learn from the unlabelled chips."),
    ] = "none",
    step_scale: StepScale = 1.0,
    seed: Seed = 0,
) -> None:
    """Train the SAR model, and print its out-of-fold figures."""
    from training.sar.fit import SarSettings, train_sar

    settings = SarSettings(
        data=_absolute(data),
        recipe=recipe,
        unlabelled=unlabelled and unlabelled.resolve(),
        semi_supervised=semi_supervised,
        step_scale=step_scale,
        seed=seed,
    )
    print(train_sar(settings, out))
    print(f"Trained. Next: export-onnx {out} -o sar.onnx")


@app.command()
def sar_compare(
    data: Chips,
    out: Out = Path("runs/sar-compare"),
    recipe: SarRecipe = "small",
    step_scale: StepScale = 0.25,
    seed: Seed = 0,
) -> None:
    """Compare the semi-supervised methods, hiding labels in the paper's ratio."""
    from training.sar.compare import compare_methods
    from training.sar.fit import SarSettings

    settings = SarSettings(data=_absolute(data), recipe=recipe, step_scale=step_scale, seed=seed)
    print(compare_methods(settings, out))


def main() -> None:
    run_with_torch(app)
