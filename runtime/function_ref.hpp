#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace calotype {

template <class Signature>
class FunctionRef;

/// A callable parameter that never allocates. It does not own the callable.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable>
    requires(std::is_invocable_r_v<Result, const Callable&, Args...> &&
             !std::is_same_v<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : callable_(std::addressof(callable)), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace calotype
