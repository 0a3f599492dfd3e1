import ast
from pathlib import Path

import thinslice

SERVICE = {"thinslice_app", "fastapi", "starlette", "uvicorn", "dbos", "sqlalchemy", "typer"}


def test_the_library_never_imports_the_app_or_what_serves_it():
    imported = set()
    for path in Path(thinslice.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module.split(".")[0])
    assert "torch" in imported
    assert not imported & SERVICE
