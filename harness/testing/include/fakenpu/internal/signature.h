// For what `fakenpu stub` generates.
#pragma once

#include <type_traits>

namespace fakenpu::plugin_internal {

template <typename Result, typename... Parameters>
auto WithoutRest(Result (*)(Parameters...)) -> Result (*)(Parameters...);
template <typename Result, typename... Parameters>
auto WithoutRest(Result (*)(Parameters..., ...)) -> Result (*)(Parameters...);

// A function's type without its "..." and its noexcept: what its handler and its mock have.
template <typename Function>
using Fixed = std::remove_pointer_t<decltype(WithoutRest(static_cast<Function*>(nullptr)))>;

}  // namespace fakenpu::plugin_internal
