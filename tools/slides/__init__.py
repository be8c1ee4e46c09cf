"""A deck of slides for each chapter, made from its notebook. See docs/slides.md."""
