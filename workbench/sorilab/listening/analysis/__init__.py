"""What the votes of a listening test show: statistics, screening, figures and the report."""
