"""Tasks' vectors and models' predictions, and the regression that scores them."""
