"""Where the product meets others: nbgrader, JupyterHub, Canvas, Moodle and Dask."""
