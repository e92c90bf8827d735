"""What okl stores, and the changes that keep it consistent."""
