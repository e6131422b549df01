"""Reads every register and memory of a design."""

from cocotb.handle import ArrayObject, HierarchyArrayObject, HierarchyObject


def snapshot(scope):
    """Each signal's path and value; an array has a list of values."""
    state = {}
    for child in scope:
        if isinstance(child, HierarchyObject | HierarchyArrayObject):
            state |= snapshot(child)
        elif child.is_const or child._name == "rom":
            continue
        elif isinstance(child, ArrayObject):
            state[child._path] = [int(element.value) for element in child]
        else:
            state[child._path] = int(child.value)
    return state


def memories(state):
    return {path: words for path, words in state.items() if path.endswith(".words")}
