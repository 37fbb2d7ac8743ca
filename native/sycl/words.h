// SYCL's enumerations, which reach a subscriber as numbers. Each table's values count up from its first.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpline::sycl {

template <size_t count>
struct Words {
  uint32_t first;
  std::array<std::string_view, count> words;

  constexpr std::string_view operator[](uint32_t value) const {
    return value - first < count ? words[value - first] : "unknown";
  }
};

constexpr Words<8> kTargets{
    2014,
    {"device", "constant_buffer", "local", "image", "host_buffer", "host_image", "image_array", "host_task"}};
constexpr Words<2> kImageTargets{0, {"device", "host_task"}};
constexpr Words<6> kModes{1024,
                          {"read", "write", "read_write", "discard_write", "discard_read_write", "atomic"}};
constexpr Words<5> kAddressing{0x1130, {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"}};
constexpr Words<2> kFiltering{0x1140, {"nearest", "linear"}};
constexpr Words<2> kNormalization{0, {"unnormalized", "normalized"}};
constexpr Words<11> kFormats{0,
                             {"r8g8b8a8_unorm", "r16g16b16a16_unorm", "r8g8b8a8_sint", "r16g16b16a16_sint",
                              "r32b32g32a32_sint", "r8g8b8a8_uint", "r16g16b16a16_uint", "r32b32g32a32_uint",
                              "r16b16g16a16_sfloat", "r32g32b32a32_sfloat", "b8g8r8a8_unorm"}};

// Every format has four channels of one width. 0 if it is unknown.
constexpr uint32_t pixelBytes(uint32_t format) {
  const auto has = [&](std::string_view alpha) { return kFormats[format].find(alpha) != alpha.npos; };
  return has("a8") ? 4 : has("a16") ? 8 : has("a32") ? 16 : 0;
}

}  // namespace warpline::sycl
