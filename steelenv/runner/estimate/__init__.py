"""Works out what a run may cost, and calls no model.

1. `work` measures what each task takes: its prompt, its tools, its pictures and its oracle's calls.
2. `habits` turns that into the turns of a short episode and of a long one, by stated assumptions.
3. `requests` counts the tokens of each request, as the loop would send it.
4. `forecast` adds them up, at the price that `models` finds.
"""
