"""One folder for each agent, and the choice of a file's reader. No other folder names an agent or its tools."""
