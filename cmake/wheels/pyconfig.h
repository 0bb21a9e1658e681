/* What the headers of Python's limited API need to know of a 64-bit, little-endian system. */
#ifndef Py_PYCONFIG_H
#define Py_PYCONFIG_H

#include <sys/types.h>

#define HAVE_SSIZE_T     1
#define SIZEOF_INT       4
#define SIZEOF_LONG      __SIZEOF_LONG__
#define SIZEOF_LONG_LONG 8
#define SIZEOF_SIZE_T    8
#define SIZEOF_VOID_P    8
#define SIZEOF_WCHAR_T   __SIZEOF_WCHAR_T__

#ifdef _WIN32
#define MS_WINDOWS
#define HAVE_DECLSPEC_DLL
#define Py_ENABLE_SHARED 1
#endif

#endif
