"""Reading and changing the user's files, so that only the bytes meant ever differ."""
