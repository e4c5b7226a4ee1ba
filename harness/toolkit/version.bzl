"""The version of fakenpu."""

VERSION = "0.1.0"
