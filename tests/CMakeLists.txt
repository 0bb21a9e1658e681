# One folder of tests for each folder of src/.
