"""Big-O Lens: complexity and algorithms per function."""

__version__ = "0.3.0"
