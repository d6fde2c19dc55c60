"""The error tree, settings, and the readers that every layer shares. Importing it turns libraries' telemetry off."""

import os

# Each is read as its library is imported. By then ONNX Runtime has written a device identifier and queued a report.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Some set this to years, to mean no limit. Since 2.19, httpcore2 cannot connect with a timeout over 24 days.
if len(os.environ.get("HF_HUB_ETAG_TIMEOUT", "")) > 6:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "999999"
