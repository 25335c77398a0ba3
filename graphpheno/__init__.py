"""Reproducible patient phenotypes, kept in a graph that analysts query in Cypher.

Each name is imported when it is first used, so that `import graphpheno` is instant. __init__.pyi lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
