#include "preload/host/python_stack.h"

#include "analysis/text/strings.h"
#include "hooks/observer.h"

namespace cudatrace {
namespace {

constexpr int type_flags_offset = 168;
constexpr std::uint64_t type_is_ready = 1U << 12U;

// 0 unless it is a release of Python 3 with the GIL.
int minor_version_of(const hooks::DynamicSection& python) {
  auto* version_text = reinterpret_cast<const char* (*)()>(python.function("Py_GetVersion"));
  // Only a build without the GIL exports the second.
  if (version_text == nullptr || python.lookup("_Py_MergeZeroLocalRefcount") != nullptr) {
    return 0;
  }
  std::string_view rest = version_text();
  rest = take_piece(rest, " ");
  const bool is_released = rest.find_first_of("ab") == std::string_view::npos;
  const auto major = take_piece(rest, ".");
  const auto minor = parse_int(take_piece(rest, ".")).value_or(0);
  return is_released && major == "3" ? minor : 0;
}

}  // namespace

std::optional<PythonStack> PythonStack::find(const AddressSpace& space) {
  const auto& objects = space.objects();
  const auto dynamic_of = [](const AddressSpace::Object& object) {
    return hooks::LoadedObject{object.bias, object.segments}.dynamic();
  };
  for (const auto& object : objects) {
    // Another thread may be unloading any other object.
    const bool is_program = &object == objects.data();
    if (object.segments.empty() ||
        (!is_program && !file_name(object.file).starts_with("libpython3"))) {
      continue;
    }
    const auto dynamic = dynamic_of(object);
    const auto address = [&](const char* name) -> std::uintptr_t {
      // A program has its own copy of the data that it uses.
      for (const auto* holder : {objects.data(), &object}) {
        const auto* symbol = holder->segments.empty() ? nullptr : dynamic_of(*holder).lookup(name);
        if (symbol != nullptr && symbol->st_shndx != SHN_UNDEF) {
          return holder->bias + symbol->st_value;
        }
      }
      return 0;
    };
    const auto text_type = address("PyUnicode_Type");
    // Until Python has readied its types, another thread may still be relocating it.
    if ((space.value<std::uint64_t>(text_type + type_flags_offset).value_or(0) & type_is_ready) ==
        0) {
      continue;
    }
    PythonStack python({minor_version_of(dynamic), address("PyCode_Type"), text_type});
    python.is_running_ = reinterpret_cast<int (*)()>(dynamic.function("Py_IsInitialized"));
    python.thread_state_ =
        reinterpret_cast<void* (*)()>(dynamic.function("PyGILState_GetThisThreadState"));
    if (python.interpreter().is_known() && python.is_running_ != nullptr &&
        python.thread_state_ != nullptr && python.is_running_() != 0) {
      python.stays_loaded_ = is_program || (!objects[0].segments.empty() &&
                                            dynamic_of(objects[0]).needs([](const char* name) {
                                              return file_name(name).starts_with("libpython3");
                                            }));
      return python;
    }
  }
  return std::nullopt;
}

std::uintptr_t PythonStack::thread_state() const {
  return is_running_() != 0 ? hooks::address_of(thread_state_()) : 0;
}

std::optional<PythonFrame> PythonStack::users_frame(const AddressSpace& space) {
  PythonLine found{};
  const auto frame = frames_.users_frame(&space, thread_state());
  return frames_.describe(&space, frame, found) ? std::optional(found.frame()) : std::nullopt;
}

[[gnu::noinline]] std::uint16_t PythonStack::number_of(std::uintptr_t frame,
                                                       PythonLines& lines) const {
  PythonLine line;  // NOLINT(cppcoreguidelines-pro-type-member-init): too large to clear each time
  return frames_.describe(nullptr, frame, line) ? lines.number_of(line) : 0;
}

std::uint16_t PythonStack::read_directly(PythonLines& lines) {
  const auto frame = frames_.users_frame(nullptr, thread_state());
  if (frame == 0) {
    return 0;
  }
  const auto fingerprint = frames_.fingerprint(frame);
  auto& recent = recent_lines_[bucket_hash(fingerprint) % recent_lines_.size()];
  if ((recent ^ fingerprint) > UINT16_MAX) {
    recent = (fingerprint & ~std::uint64_t{UINT16_MAX}) | number_of(frame, lines);
  }
  return static_cast<std::uint16_t>(recent);
}

bool PythonStack::is_safe_to_read(const AddressSpace& space) {
  users_frame(space);
  return stays_loaded_ && frames_.has_read_a_frame();
}

}  // namespace cudatrace
