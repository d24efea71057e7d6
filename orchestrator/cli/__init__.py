"""Commands and views: the only code that prints or exits."""
