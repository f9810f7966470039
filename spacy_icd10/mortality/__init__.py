"""Stage 2: from the codes of each line to the underlying cause. It sees codes and facts, and no words."""
