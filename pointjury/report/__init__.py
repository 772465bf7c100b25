"""Reports: one HTML page, with every figure also as PDF and every table as CSV and LaTeX."""
