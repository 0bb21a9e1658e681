/* The library's own ways with files: a mapping that survives the file being cut short, and atomic
 * replacing. */
#include "binding.h"

#include "base/system/mapping.h"
#include "base/system/replace.h"

static void unmap(PyObject *capsule)
{
    kith_mapping_free(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *mapping_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    int descriptor;
    Py_ssize_t n_bytes;
    PyObject *name;
    if (!PyArg_ParseTuple(arguments, "inS", &descriptor, &n_bytes, &name))
        return NULL;
    size_t n_mapped = 0;
    void *start = (void *)kith_mapping_create(descriptor, PyBytes_AsString(name), &n_mapped);
    if (!start || n_mapped != (size_t)n_bytes) {
        kith_mapping_free(start);
        return Py_NewRef(Py_None);
    }
    PyObject *owner = PyCapsule_New(start, NULL, unmap);
    if (!owner) {
        kith_mapping_free(start);
        return NULL;
    }
    return Py_BuildValue("NN", PyLong_FromVoidPtr(start), owner);
}

static PyObject *commit(kith_draft *draft)
{
    PyThreadState *thread = PyEval_SaveThread();
    const bool is_done = kith_draft_commit(draft);
    PyEval_RestoreThread(thread); /* which keeps errno */
    return is_done ? Py_NewRef(Py_None) : PyErr_SetFromErrno(PyExc_OSError);
}

PyObject *file_replace(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    PyObject *write;
    if (!PyArg_ParseTuple(arguments, "yO", &path, &write))
        return NULL;
    kith_draft draft;
    if (!kith_draft_open(path, &draft))
        return PyErr_SetFromErrno(PyExc_OSError);
    PyObject *written = PyObject_CallFunction(write, "i", draft.descriptor);
    PyObject *result = written ? commit(&draft) : NULL;
    Py_XDECREF(written);
    kith_draft_close(&draft);
    return result;
}
