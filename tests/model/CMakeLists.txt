kith_add_test(test_dataset test_dataset.c scene.c)
kith_add_test(test_model test_model.c scene.c)
kith_add_test(test_shrink test_shrink.c scene.c)
kith_add_test(test_snapshot test_snapshot.c scene.c)
