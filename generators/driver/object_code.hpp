// The steps between Halide's output and an object that can be linked.
#pragma once

#include <string>
#include <vector>

namespace calotype {

/// Puts "calotype_" before each symbol that belongs to Halide's runtime, so that an app may link a
/// Halide runtime of its own beside ours.
void isolate_halide_symbols(const std::string& object);

/// Joins objects into one, which is empty if there are none.
void merge_objects(const std::vector<std::string>& parts, const std::string& merged);

/// Leaves the symbols of Halide's runtime for the program that loads it to supply.
void link_shared_library(const std::vector<std::string>& objects, const std::string& library);

/// Makes the file's folder too.
void write_text(const std::string& path, const std::string& text);

/// Assembles PTX for the build's cards, and keeps the PTX beside it for all others.
void assemble_fatbin(const std::string& ptx, const std::string& fatbin, int max_registers);

}  // namespace calotype
