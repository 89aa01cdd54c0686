"""The planners, which work out what each tool that writes would change.

A planner changes no file.
"""
