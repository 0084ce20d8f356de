"""Python that users add: files of tools, and installed packages. One that fails costs a notice."""
