"""Turns saved runs into scores, the causes of their failures, and an audit of the tasks.

`folder.make_report` goes through these steps:

1. `finding`, `reading` and `logs` give the records of `runs`.
2. `labels` has each family explain its failures, and `early_stops` says why any was cut short.
3. `summary` gathers plain data from `leaderboard`, `scores`, `pairs`, `errata`, `audit` and `caveats`.
4. `tables`, `text`, `csv_files` and `site` show that data.

`regrade` and `pins` serve the commands `steelenv regrade` and `steelenv pin`.
"""
