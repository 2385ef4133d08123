"""The static figures. Each function draws one, and `canvas.save` writes it."""
