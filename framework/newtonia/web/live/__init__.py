"""The Python that runs in a page's worker. It joins the window's own logic to the page."""
