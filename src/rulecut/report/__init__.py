"""What a person sees: SVG figures, and the HTML page that holds them."""
