"""Moving in from other products. Each has a module with `usual_places(settings)` and `bring(move, source)`."""
