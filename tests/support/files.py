"""Calls of the file tools through the real command."""

from support.model import call

FILE_TOOLS = {f"INFER_TOOLS_{name}_ENABLED": "true" for name in ("READ", "WRITE", "EDIT", "DELETE")}


def results(infer, model, *steps, flags=(), **options):
    model.play(*steps)
    infer(*flags, "work", env=FILE_TOOLS, **options)
    return model.results


def read(path, **arguments):
    return call("read", path=path, **arguments)


def edit(path, old, new, **options):
    return call("edit", path=path, edits=[{"old_string": old, "new_string": new, **options}])


def after(action, step):
    """The step, once the user has done something meanwhile."""
    return lambda request: (action(), step)[1]
