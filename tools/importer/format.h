// Shared by the importer, which writes catalogues, and the generator, which reads them.
#pragma once

namespace fakenpu::importer {

// Of the files that docs/catalogue.md describes.
inline constexpr int kFormatVersion = 1;

}  // namespace fakenpu::importer
