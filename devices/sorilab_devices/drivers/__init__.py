"""The bundled device plugins. Each module or package here has a `DRIVER`."""
