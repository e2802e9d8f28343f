"""What a command costs beside the script that a team would write instead."""
