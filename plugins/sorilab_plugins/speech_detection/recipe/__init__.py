"""How the built-in weights are made from open data. Labelling never imports this package."""
