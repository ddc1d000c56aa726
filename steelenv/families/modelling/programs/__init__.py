"""What runs in the sandbox. Each module is a program with a server of its own."""
