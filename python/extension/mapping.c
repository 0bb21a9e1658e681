/* The library's own mapping of a file, which survives the file being cut short. */
#include "binding.h"

#include "base/mapping.h"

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
    void *start = (void *)kith_mapping_create(descriptor, (size_t)n_bytes, PyBytes_AsString(name));
    if (!start)
        return Py_NewRef(Py_None);
    PyObject *owner = PyCapsule_New(start, NULL, unmap);
    if (!owner) {
        kith_mapping_free(start);
        return NULL;
    }
    return Py_BuildValue("NN", PyLong_FromVoidPtr(start), owner);
}
