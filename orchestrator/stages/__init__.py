"""One planner a stage: recipe and facts in, actions and expected outputs out."""
