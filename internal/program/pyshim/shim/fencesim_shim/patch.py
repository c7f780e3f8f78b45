"""Ways to replace what the standard library defines."""

import ctypes
import gc


def replace(owner: object, **values: object) -> None:
    """Sets attributes of a module or of a class written in Python."""
    for name, value in values.items():
        setattr(owner, name, value)


def replace_builtins(module: object, **functions: object) -> None:
    """Replaces functions written in C. Like those, the new ones do not become methods when a class keeps them."""
    for name, function in functions.items():
        assert callable(function)
        setattr(module, name, staticmethod(function))


def replace_in_c_type(c_type: type, **values: object) -> None:
    """Sets attributes of a type written in C. The type stays the same object, as C extensions require."""
    attributes = gc.get_referents(c_type.__dict__)[0]
    attributes.update(values)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(c_type))
