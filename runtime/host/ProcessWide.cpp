// A copy is found by an ELF note, which no version script or visibility can hide.
#include "ProcessWide.h"

#include <cstring>
#include <link.h>
#include <mutex>

namespace approx::host {

struct SharedObject {
  std::once_flag Made;
  void *Address = nullptr;
};

__attribute__((used, visibility("hidden")))
SharedObject OwnObjects[int(Shared::Count)] asm("__approx_own_objects");

// Another release's objects may be laid out differently. The note holds the distance to them.
#define APPROX_NOTE_NAME "ApproxOffload " APPROX_VERSION
asm(R"(.pushsection .note.approx, "a", @note
  .balign 4
  .long 2f - 1f, 4, 1
1:.asciz ")" APPROX_NOTE_NAME R"("
2:.balign 4
  .long __approx_own_objects - .
  .popsection)");

namespace {

SharedObject *objectsIn(char *Notes, size_t Size, size_t Alignment) {
  const auto Padded = [&](size_t Length) {
    return (Length + Alignment - 1) / Alignment * Alignment;
  };
  for (char *Note = Notes; Note + sizeof(ElfW(Nhdr)) <= Notes + Size;) {
    const auto *Header = reinterpret_cast<const ElfW(Nhdr) *>(Note);
    char *Content = Note + Padded(sizeof *Header + Header->n_namesz);
    if (Header->n_namesz == sizeof APPROX_NOTE_NAME &&
        !std::memcmp(Header + 1, APPROX_NOTE_NAME, sizeof APPROX_NOTE_NAME))
      return reinterpret_cast<SharedObject *>(Content +
                                              *reinterpret_cast<const int32_t *>(Content));
    Note = Content + Padded(Header->n_descsz);
  }
  return nullptr;
}

SharedObject *firstObjects() {
  SharedObject *First = OwnObjects;
  dl_iterate_phdr(
      [](dl_phdr_info *Loaded, size_t, void *Into) {
        for (const ElfW(Phdr) *Segment = Loaded->dlpi_phdr;
             Segment != Loaded->dlpi_phdr + Loaded->dlpi_phnum; ++Segment) {
          auto *Start = reinterpret_cast<char *>(Loaded->dlpi_addr + Segment->p_vaddr);
          if (SharedObject *Found =
                  Segment->p_type == PT_NOTE
                      ? objectsIn(Start, Segment->p_memsz, Segment->p_align == 8 ? 8 : 4)
                      : nullptr) {
            *static_cast<SharedObject **>(Into) = Found;
            return 1;
          }
        }
        return 0;
      },
      &First);
  return First;
}

} // namespace

void *findProcessWide(Shared Which, void *(*Make)()) {
  SharedObject &Own = firstObjects()[int(Which)];
  std::call_once(Own.Made, [&] { Own.Address = Make(); });
  return Own.Address;
}

} // namespace approx::host
