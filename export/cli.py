"""The `export-onnx` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_service.command_line import new_app, run_with_torch
from edge_service.errors import InputError

app = new_app()


@app.command()
def export_onnx(
    checkpoint: Annotated[Path, Argument(help="A run's folder, or its checkpoint.pt.")],
    output: Annotated[Path, Option("-o", "--output", help="The .onnx file to write.")],
    int8: Annotated[bool, Option("--int8/--fp32", help="Quantise, or keep floats.")] = True,
    iceberg_recall: Annotated[
        float, Option(min=0.5, max=1, help="The validation recall to choose the threshold for.")
    ] = 0.98,
    other_recall: Annotated[
        float, Option(min=0.5, max=1, help="The same for other labels.")
    ] = 0.95,
    data: Annotated[
        list[Path] | None, Option(help="The training data, if it has moved since training.")
    ] = None,
    data_note: Annotated[str, Option(help="The data's origin and licence, for the card.")] = "",
) -> None:
    """Write a checkpoint as one verified ONNX file, with its thresholds and its card."""
    from edge_service.models.card import Precision
    from training.run import load_checkpoint

    state = load_checkpoint(checkpoint)
    if state["step"] < state["steps"]:
        raise InputError(f"the run stopped at step {state['step']} of {state['steps']}: resume it")
    if data:
        state["settings"]["data"] = data
    precision: Precision = "int8" if int8 else "fp32"
    if state["kind"] == "sar":
        from export.sar import export_sar

        print(export_sar(state, output, precision, iceberg_recall, data_note))
    else:
        from export.ice import export_ice

        print(export_ice(state, output, precision, (iceberg_recall, other_recall), data_note))
    print(f"wrote {output} ({output.stat().st_size / 1e6:.1f} MB)")


def main() -> None:
    run_with_torch(app)
