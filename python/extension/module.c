/* kithnn._kith: the library as the package sees it. _kith.pyi has the signatures. */
#include "binding.h"

#include "base/system/limits.h"

static PyObject *get_threads(PyObject *module, PyObject *nothing)
{
    (void)module;
    (void)nothing;
    return PyLong_FromSize_t(kith_threads_get());
}

static PyObject *set_threads(PyObject *module, PyObject *number)
{
    (void)module;
    size_t n_threads = PyLong_AsSize_t(number);
    if (PyErr_Occurred())
        return NULL;
    kith_threads_set(n_threads);
    return Py_NewRef(Py_None);
}

static PyObject *memory_budget(PyObject *module, PyObject *nothing)
{
    (void)module;
    (void)nothing;
    return PyLong_FromSize_t(kith_memory_budget());
}

static PyMethodDef functions[] = {
    {"classify", vote_classify, METH_VARARGS, NULL},
    {"regress", vote_regress, METH_VARARGS, NULL},
    {"merge", lists_merge, METH_VARARGS, NULL},
    {"tune", tune_scores, METH_VARARGS, NULL},
    {"calibrate", conformal_calibrate, METH_VARARGS, NULL},
    {"predict_bounded", conformal_predict, METH_VARARGS, NULL},
    {"vote_shares", explain_votes, METH_VARARGS, NULL},
    {"column_shares", explain_columns, METH_VARARGS, NULL},
    {"audit_labels", audit_labels, METH_VARARGS, NULL},
    {"audit_outliers", audit_outliers, METH_VARARGS, NULL},
    {"mean_reachabilities", audit_reachabilities, METH_VARARGS, NULL},
    {"outlier_factors", audit_outlier_factors, METH_VARARGS, NULL},
    {"impute", impute_values, METH_VARARGS, NULL},
    {"covariance", whiten_measure, METH_VARARGS, NULL},
    {"factorise", whiten_factorise, METH_VARARGS, NULL},
    {"whiten", whiten_rows, METH_VARARGS, NULL},
    {"prune", shrink_prune, METH_VARARGS, NULL},
    {"centres", shrink_centres, METH_VARARGS, NULL},
    {"create_table", table_create, METH_VARARGS, NULL},
    {"table_from_matrix", table_from_matrix, METH_VARARGS, NULL},
    {"find_gaps", table_find_gaps, METH_VARARGS, NULL},
    {"map_file", mapping_create, METH_VARARGS, NULL},
    {"replace_file", file_replace, METH_VARARGS, NULL},
    {"memory_budget", memory_budget, METH_NOARGS, NULL},
    {"get_threads", get_threads, METH_NOARGS, NULL},
    {"set_threads", set_threads, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "kithnn._kith",
    .m_methods = functions,
};

/* Takes over the reference to `value`, which may be NULL after a failure. */
static bool add(PyObject *module, const char *name, PyObject *value)
{
    bool ok = PyModule_AddObjectRef(module, name, value) == 0;
    Py_XDECREF(value);
    return ok;
}

PyMODINIT_FUNC PyInit__kith(void);

PyMODINIT_FUNC PyInit__kith(void)
{
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && add(module, "Index", PyType_FromSpec(&index_spec)) &&
              add(module, "Model", PyType_FromSpec(&model_spec)) &&
              add(module, "version", text_to_python(kith_version())) &&
              add(module, "names", names_to_python()) &&
              add(module, "default_ks", tune_default_ks()) &&
              add(module, "audit_neighbours", PyLong_FromLong(KITH_AUDIT_NEIGHBOURS));
    if (!ok)
        Py_CLEAR(module);
    return module;
}
