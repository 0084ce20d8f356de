"""Running commands confined by the operating system."""
