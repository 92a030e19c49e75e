"""Frame-exact reading of videos and image folders, face tracks and crops."""
