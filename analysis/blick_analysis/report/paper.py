"""What Tenenbaum & Xu (2000) report for their 25 adults."""

R2 = {"bayes": 0.93, "bayes_basic": 0.98, "similarity": 0.74, "rule": 0.78}
ONE_EXAMPLE = {"subordinate": ".97", "basic": ".76", "superordinate": ".09", "nonmatch": "< .01"}
