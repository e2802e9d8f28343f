"""What a repository asks of the gate, and the files that it names."""
