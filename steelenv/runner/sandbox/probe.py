"""A program that does nothing. If it answers, the kernel confined it."""


def main(request: None) -> bytes:
    return b"confined"
