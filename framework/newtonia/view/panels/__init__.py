"""What lies over the scene: the heading, cards with plots and sliders, and the inspector."""
