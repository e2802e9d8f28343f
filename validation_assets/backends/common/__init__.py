"""What several backends share: encoding, parameters, and reading a tree ensemble."""
