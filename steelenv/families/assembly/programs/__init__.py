"""What runs in the sandbox. Each module with a `main` is a program with a server of its own."""
