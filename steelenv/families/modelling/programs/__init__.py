"""What runs in the sandbox. Each module but `kernel` is a program with a server of its own."""
