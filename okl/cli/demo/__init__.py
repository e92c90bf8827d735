"""`okl demo`: a made-up story, played through the real pipeline."""
