"""What files were before a turn changed them, and the way back."""
