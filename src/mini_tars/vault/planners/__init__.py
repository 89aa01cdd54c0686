"""What each tool that writes would change. A planner touches no file."""
