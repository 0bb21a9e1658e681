/* Paths are UTF-8, as Python encodes them here. */
#include "base/system/replace.h"

#include "base/memory.h"
#include "base/scope.h"
#include "base/system/hidden_path.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

/* For free(). NULL for NULL too. */
static wchar_t *widen(const char *path)
{
    const int n = path ? MultiByteToWideChar(CP_UTF8, 0, path, -1, NULL, 0) : 0;
    wchar_t *wide = n > 0 ? kith_allocate((size_t)n, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, n);
    else
        errno = ENOMEM;
    return wide;
}

static char *hide(const char *path)
{
    return kith_hidden_path(path, GetCurrentProcessId());
}

bool kith_draft_open(const char *path, kith_draft *draft)
{
    KITH_SCOPED_BLOCK char *hidden = hide(path);
    KITH_SCOPED_BLOCK wchar_t *wide = widen(hidden);
    const int flags = _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT;
    const int descriptor = wide ? _wopen(wide, flags, _S_IREAD | _S_IWRITE) : -1;
    if (descriptor >= 0)
        *draft = (kith_draft){descriptor, path, kith_steal(&hidden)};
    return descriptor >= 0;
}

/* Unlike DeleteFile, this takes a file that is mapped: it goes with its last handle. */
static void delete_when_closed(const wchar_t *path)
{
    HANDLE file = CreateFileW(path, DELETE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file != INVALID_HANDLE_VALUE) /* NOLINT(performance-no-int-to-ptr) */
        CloseHandle(file);
}

/* Unlike MoveFileEx, ReplaceFile keeps the old file's permissions, and works while it is mapped.
 * But it renames twice: a crash in between leaves both files whole, under their hidden names. */
static bool put_in_place(const wchar_t *hidden, const wchar_t *path, const wchar_t *aside)
{
    if (GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES)
        return MoveFileExW(hidden, path, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    if (!ReplaceFileW(path, hidden, aside, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)) {
        MoveFileExW(aside, path, 0); /* back, if it got that far */
        return false;
    }
    delete_when_closed(aside);
    return true;
}

bool kith_draft_commit(kith_draft *draft)
{
    if (_commit(draft->descriptor) != 0)
        return false;
    _close(draft->descriptor); /* or it could not be renamed */
    draft->descriptor = -1;
    KITH_SCOPED_BLOCK char *aside_path = hide(draft->path);
    KITH_SCOPED_BLOCK wchar_t *hidden = widen(draft->hidden_path);
    KITH_SCOPED_BLOCK wchar_t *path = widen(draft->path);
    KITH_SCOPED_BLOCK wchar_t *aside = widen(aside_path);
    if (!hidden || !path || !aside)
        return false;
    if (put_in_place(hidden, path, aside))
        return true;
    errno = EACCES; /* as the C library has it for a file that is read-only or in use */
    return false;
}

void kith_draft_close(kith_draft *draft)
{
    if (draft->descriptor >= 0)
        _close(draft->descriptor);
    KITH_SCOPED_BLOCK wchar_t *hidden = widen(draft->hidden_path);
    if (hidden)
        DeleteFileW(hidden);
    free(draft->hidden_path);
}
