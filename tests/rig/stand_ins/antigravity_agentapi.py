"""A stand-in for `agentapi`: it passes its arguments to the app that started its sidecar."""

import json
import os
import socket
import sys

with socket.socket(socket.AF_UNIX) as app:
    app.connect(os.environ["ANTIGRAVITY_LS_ADDRESS"])
    app.sendall(
        json.dumps([os.environ.get("ANTIGRAVITY_CSRF_TOKEN"), sys.argv[1:]]).encode() + b"\n"
    )
    reply = app.makefile().read()
if "error" in json.loads(reply):
    sys.exit(reply)
print(reply)
