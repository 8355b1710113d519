"""One module for each way of reaching a sensor. Drivers decode; `sensors.trust` judges."""
