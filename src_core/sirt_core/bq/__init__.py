"""Q-matrix models: the sweep, BQ-regression, latent skills and importance sampling."""
