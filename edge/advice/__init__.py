"""Facts, verdicts and checks. All pure: no clock, file, process or logger."""
