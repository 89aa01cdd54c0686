"""Files that people keep editing: rule files, memory files, and a project as Markdown."""
