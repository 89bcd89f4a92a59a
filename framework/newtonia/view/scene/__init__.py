"""The world as shapes: bodies, links, walls and the overlays that lie among them."""
