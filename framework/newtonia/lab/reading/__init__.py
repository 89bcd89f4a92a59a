"""From a lab file to columns of numbers: files, cells, headings, runs, rows and numbers."""
