"""The packages of the `models` extra, which static paths do without."""

from importlib.util import find_spec

from conceptpath.base.errors import ConceptPathError, ModelUnavailable

MODEL_PACKAGES = ("torch", "transformers", "accelerate", "peft", "onnx", "onnxruntime", "sklearn", "matplotlib")


def require_models(needed_by: str = "This", error: type[ConceptPathError] = ModelUnavailable) -> None:
    if missing := [name for name in MODEL_PACKAGES if not find_spec(name)]:
        raise error(f"{needed_by} needs {', '.join(missing)}. Install ConceptPath with its `models` extra.")
