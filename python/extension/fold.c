/* The one function that the library takes from its host. */
#include "binding.h"

#include "base/fold.h"

#include <string.h>

/* Any thread may call it, with or without the GIL, and after a signal handler has raised. */
char *kith_host_fold(const char *text)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);

    PyObject *module = PyImport_ImportModule("kithnn._common.fold");
    PyObject *folded = module ? PyObject_CallMethod(module, "fold", "s", text) : NULL;
    const char *bytes = folded ? PyUnicode_AsUTF8AndSize(folded, NULL) : NULL;
    char *result = bytes ? strdup(bytes) : NULL;
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) /* keep it for the caller to see */
        PyErr_SetInterrupt();
    Py_XDECREF(folded);
    Py_XDECREF(module);

    PyErr_Restore(type, value, traceback);
    PyGILState_Release(state);
    return result;
}
