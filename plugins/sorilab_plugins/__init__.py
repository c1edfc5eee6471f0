"""The bundled methods, one package each. They are found by scanning this package."""
