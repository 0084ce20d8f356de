"""What runs inside the sandbox, in a bare interpreter. It is loaded apart from `infer`, hence relative imports."""
