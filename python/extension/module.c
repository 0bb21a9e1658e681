/* kithnn._kith: the library as the package sees it. _kith.pyi has the signatures. */
#include "binding.h"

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
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"classify", vote_classify, METH_VARARGS, NULL},
    {"regress", vote_regress, METH_VARARGS, NULL},
    {"merge", lists_merge, METH_VARARGS, NULL},
    {"tune", tune_scores, METH_VARARGS, NULL},
    {"calibrate", bounds_calibrate, METH_VARARGS, NULL},
    {"predict_bounded", bounds_predict, METH_VARARGS, NULL},
    {"vote_shares", explain_votes, METH_VARARGS, NULL},
    {"column_shares", explain_columns, METH_VARARGS, NULL},
    {"audit_labels", audit_labels, METH_VARARGS, NULL},
    {"audit_outliers", audit_outliers, METH_VARARGS, NULL},
    {"prune", shrink_prune, METH_VARARGS, NULL},
    {"centres", shrink_centres, METH_VARARGS, NULL},
    {"get_threads", get_threads, METH_NOARGS, NULL},
    {"set_threads", set_threads, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "kithnn._kith",
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__kith(void);

PyMODINIT_FUNC PyInit__kith(void)
{
    PyObject *module = PyModule_Create(&definition);
    PyObject *index_type = module ? PyType_FromSpec(&index_spec) : NULL;
    if (!index_type || PyModule_AddObjectRef(module, "Index", index_type) ||
        PyModule_AddStringConstant(module, "version", kith_version()))
        Py_CLEAR(module);
    Py_XDECREF(index_type);
    return module;
}
