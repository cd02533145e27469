_components = {}


def enrol(name, component):
    _components[name] = component
