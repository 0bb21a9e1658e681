kith_add_test(test_calibrate test_calibrate.c ../../support/made_up.c ../../support/tables.c)
kith_add_test(test_intervals test_intervals.c ../../support/tables.c)
