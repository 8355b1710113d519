"""What an integrator runs by hand to set a site up and to find its faults."""
