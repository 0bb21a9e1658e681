"""The command's model, as scikit-learn estimators.

All policy is the library's. `columns`, `inputs` and `parameters` convert what the user gives,
`model` calls the library, and `convert` turns its answers into `results`.
"""
