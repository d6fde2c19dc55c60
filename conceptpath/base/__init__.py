"""The error tree, settings, and the readers that every layer shares. Importing it turns libraries' telemetry off."""

import os

# Each is read as its library is imported. By then ONNX Runtime has written a device identifier and queued a report.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
