"""The speed of every feature through every interface. Each part has a `report(inputs)`."""
