"""The one way in which a vault is changed."""
