"""The recipe for the default model. docs/recipe.md says how to run it."""
