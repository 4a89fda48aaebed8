#pragma once

#include <stdexcept>
#include <string>

namespace calotype {

/// What every failure in the library throws. The message names the cause.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    invalid_option,  ///< An option is out of range, or two options conflict.
    invalid_input,   ///< The data has the wrong shape, type or content.
    io,              ///< A file cannot be read or written.
    device,          ///< The GPU is absent, or a call to it failed.
    out_of_memory,   ///< Host or device memory ran out.
    cancelled,       ///< The progress callback asked to stop.
    internal,        ///< A fault in Calotype itself.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace calotype
