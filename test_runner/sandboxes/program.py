"""A program that runs any code, and starts without the CAD kernel."""


def run(code):
    exec(code, {})
    return b""  # Any other value is turned into JSON, whose library opens files.
